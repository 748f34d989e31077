#include "frameworks/caffe/read/visible_writes.h"

#include "frameworks/caffe/dialect/blobs.h"
#include "frameworks/caffe/dialect/in_place.h"
#include "frameworks/caffe/file/shared_storage.h"
#include "ir/waiting.h"

namespace graphmatch::caffe {
namespace {

const Value* bottomOf(const Node& layer, size_t index) {
  const Term* more = layer.argument(kMoreInputs);
  const bool isAmongMore = index > 0 && more && index <= more->items().size() && more->items()[index - 1].asValue();
  return isAmongMore ? more->items()[index - 1].asValue() : layer.operands()[index];
}

}  // namespace

void markVisibleWrites(Graph& graph, const SourceFile& file) {
  SharedStorage storage;
  std::vector<Node*> nodes(graph.nodes().begin(), graph.nodes().end());
  std::erase_if(nodes, [&](const Node* node) { return file.layerOf(node->source())->isStandIn; });
  for (const Node* node : nodes) {
    for (const Value* operand : node->operands()) storage.noteRead(operand, node->id());
  }
  for (const Value* output : readOperandsOf(*graph.returnNode())) storage.noteRead(output, SharedStorage::kAfterAll);

  for (Node* node : nodes) {
    const Layer& layer = *file.layerOf(node->source())->text;
    for (const Value* result : node->results()) {
      const size_t top = result->index();
      if (!layer.isInPlace(top)) {
        if (givesViews(*node)) storage.share(result, node->operands()[0]);
        continue;
      }
      const Value* target = bottomOf(*node, top);
      if (storage.isNeededAfter(target, node->id())) {
        if (top > 0) layer.fail("only its first top may overwrite a blob that another one shares");
        std::vector<Argument> arguments(node->arguments().begin(), node->arguments().end());
        arguments.push_back(Argument::keyword(kInPlace, Term::boolean(true)));
        graph.setArguments(node, arguments);
      }
      storage.share(result, target);
    }
  }
}

}  // namespace graphmatch::caffe
