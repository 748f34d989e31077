#include "frameworks/onnx/dialect/function_checks.h"

#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "base/status.h"
#include "dialect/binding.h"
#include "frameworks/onnx/dialect/operands.h"

namespace graphmatch::onnx {
namespace {

/// The inputs of functions, and of the graphs in them, that are absent in some call.
class OmittedInputs {
 public:
  /// Records the inputs that `drafts` omit, directly or by passing on an omitted one. If some node requires such an
  /// input, it fails and records nothing.
  absl::Status add(std::span<Node* const> drafts, Operators& operators) {
    if (!hasReadModel_) readModel(operators);
    pending_.assign(drafts.begin(), drafts.end());
    absl::Status status = spread(operators);
    if (!status.ok()) {
      for (const Value* input : added_) omitted_.erase(input);
    }
    added_.clear();
    return status;
  }

  absl::Status checkPresent(const Value* value, std::string_view user) const {
    if (!omitted_.contains(value)) return absl::OkStatus();
    return invalid(printable(user), " needs ", quote(value->name()), ", an input that a call of its function omits");
  }

 private:
  void readModel(Operators& operators) {
    for (const Graph* graph : operators.model().graphs()) {
      for (const Node* node : graph->nodes()) {
        if (operators.functionOf(*node)) pending_.push_back(node);
      }
    }
    spread(operators).IgnoreError();  // A fault that the model already has is not the edit's.
    added_.clear();
    hasReadModel_ = true;
  }

  absl::Status spread(Operators& operators) {
    absl::Status status;
    while (!pending_.empty()) {
      const Node& node = *pending_.back();
      pending_.pop_back();
      if (const Graph* body = node.body()) {
        pass({node.operands().begin(), node.operands().end()}, body->inputs());
      } else if (const Graph* function = operators.functionOf(node)) {
        pass(valuesPassed(node, Passing::Positional), passedInputs(*function));
      } else {
        passCaptured(node);
        status.Update(checkRequiredOperands(node, operators));
      }
    }
    return status;
  }

  void pass(const std::vector<const Value*>& given, std::span<Value* const> inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool isPresent = i < given.size() && given[i] && !omitted_.contains(given[i]);
      if (isPresent || !omitted_.insert(inputs[i]).second) continue;
      added_.push_back(inputs[i]);
      for (const Use* use : inputs[i]->uses()) {
        if (use->user()->isCall()) pending_.push_back(use->user());
      }
    }
  }

  void passCaptured(const Node& node) {
    const std::vector<const Value*> captured = valuesPassed(node, Passing::Captured);
    for (const Graph* graph : node.subgraphs()) {
      const std::vector<Value*> inputs = passedInputs(*graph);
      if (captured.size() <= inputs.size()) pass(captured, std::span(inputs).last(captured.size()));
    }
  }

  /// An operator without a signature may do without any operand.
  absl::Status checkRequiredOperands(const Node& node, Operators& operators) const {
    const Signature* signature = operators.signatureOf(node);
    if (!signature) return absl::OkStatus();
    const Binding binding = bindArguments(*signature, node.arguments());
    std::vector<const Argument*> required(binding.variadic.begin(), binding.variadic.end());
    for (size_t i = 0; i < binding.given.size(); ++i) {
      if (binding.given[i] && !signature->parameters[i].optional) required.push_back(binding.given[i]);
    }
    for (const Argument* argument : required) GM_RETURN_IF_ERROR(checkPresent(argument->term.asValue(), node.op()));
    return absl::OkStatus();
  }

  bool hasReadModel_ = false;
  absl::flat_hash_set<const Value*> omitted_;
  std::vector<const Value*> added_;   // What the current drafts have added to `omitted_`.
  std::vector<const Node*> pending_;  // Calls that may omit an input, or read an omitted one.
};

absl::Status checkCallOf(const Graph& function, const Node& draft, Operators& operators) {
  const std::string name = printable(function.name());
  const size_t inputs = passedInputs(function).size();
  if (valuesPassed(draft, Passing::Positional).size() > inputs)
    return invalid("the function ", name, " takes only ", counted(inputs, "input"));
  if (draft.results().size() > function.outputs().size())
    return invalid("the function ", name, " gives only ", counted(function.outputs().size(), "result"));

  const Graph* caller = &draft.graph();
  while (caller->owner()) caller = &caller->owner()->graph();
  if (caller == &operators.model().graph()) return absl::OkStatus();
  if (caller == &function) return invalid("the function ", name, " would call itself");
  const auto functionNamed = [&](std::string_view op) { return operators.functionNamed(op); };
  if (!leadsToCallOf(function, caller->name(), functionNamed)) return absl::OkStatus();
  return invalid("the function ", printable(caller->name()), " would call itself through ", name);
}

}  // namespace

bool leadsToCallOf(const Graph& graph, std::string_view op, FunctionFinder functionNamed) {
  absl::flat_hash_set<const Graph*> reached = {&graph};
  std::vector<const Graph*> pending = {&graph};
  while (!pending.empty()) {
    const Graph* caller = pending.back();
    pending.pop_back();
    for (const Node* node : caller->nodes()) {
      for (const Graph* nested : node->subgraphs()) pending.push_back(nested);
      if (node->body()) continue;
      if (node->op() == op) return true;
      const Graph* called = functionNamed(node->op());
      if (called && reached.insert(called).second) pending.push_back(called);
    }
  }
  return false;
}

absl::Status checkFunctionCalls(const Substitution& substitution, Operators& operators) {
  if (operators.model().functions().empty()) return absl::OkStatus();
  for (const Node* draft : substitution.drafts) {
    const Graph* function = operators.functionOf(*draft);
    if (function) GM_RETURN_IF_ERROR(checkCallOf(*function, *draft, operators));
  }
  auto& omitted = operators.notes<OmittedInputs>();
  GM_RETURN_IF_ERROR(omitted.add(substitution.drafts, operators));
  for (const Value* replacement : substitution.replacements)
    GM_RETURN_IF_ERROR(omitted.checkPresent(replacement, "the replacement"));
  return absl::OkStatus();
}

}  // namespace graphmatch::onnx
