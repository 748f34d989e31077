#include "frameworks/onnx/write/fingerprint.h"

#include <bit>

#include <absl/container/flat_hash_map.h>

#include "base/text.h"
#include "frameworks/onnx/write/attribute_writer.h"

namespace graphmatch::onnx {
namespace {

class Fingerprint {
 public:
  std::string take() { return std::move(out_); }

  void addText(std::string_view text) { append(out_, text.size(), ':', text); }

  /// A function is written without types, but a nested graph declares those of its values.
  void addGraph(const Graph& graph, bool typed) {
    out_ += '{';
    for (const Value* input : graph.inputs()) {
      define(*input, typed);
      if (typed && input->isWeight() && input->stored().tensor) addTensor(*input->stored().tensor);
    }
    for (const Node* node : graph.nodes()) addNode(*node, typed);
    addNode(*graph.returnNode(), typed);
    out_ += '}';
  }

 private:
  void define(const Value& value, bool typed) {
    numbers_.emplace(&value, numbers_.size());
    out_ += value.type().kind == Type::Kind::None ? '-' : '%';
    if (typed) addText(value.type().toString());
  }

  void addNode(const Node& node, bool typed) {
    addText(node.op());
    for (const Argument& argument : node.arguments()) {
      append(out_, '(', static_cast<int>(argument.passing), ' ');
      addText(argument.name);
      addTerm(argument.term, argument.passing != Passing::Body);
    }
    for (const Value* result : node.results()) define(*result, typed);
    out_ += ';';
  }

  void addTerm(const Term& term, bool typed) {
    append(out_, '<', static_cast<int>(term.kind()), ' ');
    switch (term.kind()) {
      case Term::Kind::Value: append(out_, numbers_.at(term.asValue())); break;
      case Term::Kind::Float: append(out_, std::bit_cast<uint64_t>(term.asFloat())); break;
      case Term::Kind::Tensor: addTensor(*term.asTensor()); break;
      case Term::Kind::Graph: addGraph(*term.asGraph(), typed); break;
      case Term::Kind::List:
        if (term.items().empty()) append(out_, term.wire());
        for (const Term& item : term.items()) addTerm(item, typed);
        break;
      default: append(out_, term.asInt(), ' '); addText(term.text());
    }
    out_ += '>';
  }

  /// A tensor whose bytes cannot be had, such as one of strings, is equal only to itself.
  void addTensor(const Tensor& tensor) {
    addText(tensor.type().toString());
    const absl::StatusOr<Bytes> bytes = tensor.packedBytes();
    if (bytes.ok()) return addText(bytes->view());
    append(out_, '@', reinterpret_cast<uintptr_t>(tensor.storage.get()), ' ');
  }

  std::string out_;
  absl::flat_hash_map<const Value*, size_t> numbers_;
};

}  // namespace

std::string fingerprintOf(const Node& merged) {
  Fingerprint fingerprint;
  fingerprint.addText(merged.op());
  for (const Argument& argument : merged.arguments()) {
    if (isAttribute(argument)) fingerprint.addText(argument.name);
  }
  fingerprint.addGraph(*merged.body(), false);
  return fingerprint.take();
}

}  // namespace graphmatch::onnx
