#include "frameworks/caffe/read/merged_layers.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/caffe/file/params.h"
#include "ir/clone.h"

namespace graphmatch::caffe {
namespace {

/// The layers just before the one at `standIn` that have the rules of its members.
std::span<const ReadLayer> membersOfStandIn(const SourceFile& file, size_t standIn) {
  const Selection rules = file.layers[standIn].text->selection.withoutMerging().asMember();
  const auto isMember = [&](const ReadLayer& layer) {
    return layer.kind == ReadLayer::Kind::Call && layer.text->selection == rules && layer.text->type != "Parameter";
  };
  size_t first = standIn;
  while (first > 0 && isMember(file.layers[first - 1])) --first;
  return std::span(file.layers).subspan(first, standIn - first);
}

/// Whether `standIn` reads just what its members read from outside, and writes only what they write.
bool hasInterfaceOf(const Layer& standIn, std::span<const ReadLayer> members) {
  ViewSet read;
  ViewSet written;
  for (const ReadLayer& member : members) {
    for (const std::string& blob : member.text->bottoms) {
      if (!written.contains(blob)) read.insert(blob);
    }
    written.insert(member.text->tops.begin(), member.text->tops.end());
  }
  const auto isWritten = [&](const std::string& blob) { return written.erase(blob) > 0; };
  return read == ViewSet(standIn.bottoms.begin(), standIn.bottoms.end()) &&
         std::ranges::all_of(standIn.tops, isWritten);
}

bool hasReadableParams(const Layer& standIn) {
  const auto read = [&] {
    const std::string text = paramsOfStandIn(standIn);
    prototext::checkSyntax(prototext::Fields(text));
    Params().readMessage(prototext::Fields(text));
    return absl::OkStatus();
  };
  return guarded(read).ok();
}

/// Knows where each blob is last read, to tell whether a later layer needs one that only the members give.
class LaterReads {
 public:
  explicit LaterReads(const SourceFile& file) {
    for (size_t position = 0; position < file.layers.size(); ++position) {
      const Layer& layer = *file.layers[position].text;
      if (file.layers[position].kind == ReadLayer::Kind::Helper && layer.tops.empty()) {
        silenced_.insert(layer.bottoms.begin(), layer.bottoms.end());
      } else {
        for (const std::string& blob : layer.bottoms) lastReads_[blob] = position;
      }
    }
  }

  /// Whether each blob that the members leave is given by the stand-in at `position`, or else needed by nothing.
  bool areServedBy(const Layer& standIn, size_t position, std::span<const ReadLayer> members) const {
    ViewMap<bool> isReadWithin;
    for (const ReadLayer& member : members) {
      for (const std::string& blob : member.text->bottoms) {
        if (isReadWithin.contains(blob)) isReadWithin[blob] = true;
      }
      for (const std::string& blob : member.text->tops) isReadWithin[blob] = false;
    }
    for (const std::string& blob : standIn.tops) isReadWithin.erase(blob);
    return std::ranges::all_of(isReadWithin, [&](const auto& inner) {
      const auto last = lastReads_.find(inner.first);
      const bool isReadLater = last != lastReads_.end() && last->second > position;
      return !isReadLater && (inner.second || silenced_.contains(inner.first));
    });
  }

 private:
  ViewMap<size_t> lastReads_;
  ViewSet silenced_;
};

}  // namespace

std::string paramsOfStandIn(const Layer& standIn) {
  const std::optional<prototext::Field> python = standIn.field.fields().find("python_param");
  const std::optional<prototext::Field> text = python ? python->fields().find("param_str") : std::nullopt;
  return text ? text->text() : "";
}

void findStandIns(SourceFile& file) {
  if (!file.net.wiringStatus(file.net.inference.withStage(kMergedStage)).ok()) return;
  const LaterReads laterReads(file);
  for (size_t position = 0; position < file.layers.size(); ++position) {
    ReadLayer& layer = file.layers[position];
    if (layer.kind != ReadLayer::Kind::Filtered) continue;
    const Layer& text = *layer.text;
    const Selection plain = text.selection.withoutMerging();
    if (text.selection != plain.asStandIn()) continue;
    const std::span<const ReadLayer> members = membersOfStandIn(file, position);
    if (members.empty() || !hasInterfaceOf(text, members) || !hasReadableParams(text)) continue;
    if (!laterReads.areServedBy(text, position, members)) continue;
    layer.kind = ReadLayer::Kind::Call;
    layer.isStandIn = true;
    for (size_t i = position - members.size(); i <= position; ++i) file.layers[i].selection = plain;
  }
}

std::vector<Value*> inputsOfMembers(const Layer& standIn, const std::vector<Node*>& members) {
  ViewMap<Value*> read;
  std::vector<Value*> weights;
  for (const Node* member : members) {
    for (Value* operand : member->operands()) {
      if (operand->isWeight() && operand->source().data() == member->source().data()) {
        weights.push_back(operand);
      } else if (precedes(operand->producer(), members[0])) {
        read.emplace(operand->name(), operand);
      }
    }
  }
  std::vector<Value*> inputs;
  inputs.reserve(standIn.bottoms.size());
  for (const std::string& name : standIn.bottoms) inputs.push_back(read.at(name));
  inputs.insert(inputs.end(), weights.begin(), weights.end());
  return inputs;
}

void completeMerge(const PendingMerge& merge) {
  Node& standIn = *merge.standIn;
  Graph& graph = standIn.graph();
  Graph& body = graph.model().createGraph(standIn.op());
  Cloner cloner(body);
  for (const Value* input : standIn.operands()) {
    const Stored content = input->constant() ? input->stored() : Stored();
    cloner.map(input, body.addInput(cloner.specOf(*input), Role::Input, content));
  }
  for (const Node* member : merge.members) body.insert(cloner.draft(*member));
  std::vector<Value*> results;
  results.reserve(merge.outputs.size());
  for (const Value* output : merge.outputs) results.push_back(cloner[output]);
  body.setOutputs(results);

  std::vector<Argument> arguments(standIn.arguments().begin(), standIn.arguments().end());
  arguments.push_back({{}, Passing::Body, Term::graph(body)});
  graph.setArguments(&standIn, arguments);
  for (size_t i = 0; i < merge.outputs.size(); ++i) {
    graph.setName(standIn.result(i), merge.outputs[i]->name());
    graph.setType(standIn.result(i), merge.outputs[i]->type());
    graph.replaceAllUses(merge.outputs[i], standIn.result(i));
  }
  std::for_each(merge.members.rbegin(), merge.members.rend(), [&](Node* member) { graph.erase(member); });
}

}  // namespace graphmatch::caffe
