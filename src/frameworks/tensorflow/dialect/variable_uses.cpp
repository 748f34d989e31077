#include "frameworks/tensorflow/dialect/variable_uses.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "analysis/operators.h"
#include "base/word_list.h"
#include "compute/tensors.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/file_facts.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

bool isLoop(const Node& node) { return isAmong(node.op(), "While StatelessWhile"); }

/// Follows the handles of variables through the functions that they are passed to.
class HandleTracer {
 public:
  HandleTracer(Model& model, bool withSavedFunctions)
      : model_(model), operators_(model), inService_(nodesInService(model.graph())) {
    for (const Graph* function : model.functions()) inputs_[function] = function->inputs();
    for (const Value* input : model.graph().inputs()) {
      if (isVariable(*input)) reach(input, input);
    }
    if (const auto* facts = model.envelope<FileFacts>(); facts && withSavedFunctions) {
      for (const auto& [input, variable] : facts->boundInputs) {
        const Value* handle = model.valueWithId(input);
        if (inputs_.contains(&handle->producer()->graph())) reach(handle, model.valueWithId(variable));
      }
    }
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (size_t i = 0; i < reached_.size(); ++i) follow(reached_[i].first, reached_[i].second);
    findAmbiguousHandles();
  }

  VariableUses uses() const {
    VariableUses found{.stillNeeded = changing_};
    for (const auto& [use, variable] : reads_) {
      if (ambiguous_.contains(use->value())) {
        found.stillNeeded.insert(variable);
      } else if (variable == variableOf(use->value())) {
        found.constantReads.emplace_back(use, variable);
      }
    }
    return found;
  }

 private:
  void reach(const Value* handle, const Value* variable) {
    if (seen_.emplace(handle, variable).second) reached_.emplace_back(handle, variable);
    variableOf_.emplace(handle, variable);
  }

  /// Keras saves each variable twice, and passes a function one or the other.
  bool areAlike(const Value* a, const Value* b) {
    if (a == b || !a || !b) return a == b;
    const auto [known, isNew] = areAlike_.try_emplace({a, b});
    if (isNew) known->second = compute::haveSameContent(*a->stored().tensor, *b->stored().tensor);
    return known->second;
  }

  /// The values that stand for what `use` passes: inputs of functions, or a result. None for any other use.
  std::vector<const Value*> receiversOf(const Use& use) {
    const Node& user = *use.user();
    if (user.op() == "Identity" && use.value()->type().kind == Type::Kind::Other) return {user.result()};
    std::vector<const Graph*> functions = {operators_.functionOf(user)};
    const bool isChoice = isAmong(user.op(), "If StatelessIf Case StatelessCase");
    if (isChoice || isLoop(user)) {
      functions.clear();
      for (const std::string_view name : functionsNamedBy(user)) functions.push_back(operators_.functionNamed(name));
    }
    const size_t position = use.index() - (isChoice ? 1 : 0);
    std::vector<const Value*> receivers;
    for (const Graph* function : functions) {
      if (!function || position >= inputs_[function].size()) return {};
      receivers.push_back(inputs_[function][position]);
    }
    if (!isLoop(user)) return receivers;
    if (!passesOn(user, position)) return {};
    receivers.push_back(user.result(position));
    return receivers;
  }

  /// Whether the body of `loop` gives back one of its inputs in the same place.
  bool passesOn(const Node& loop, size_t position) {
    const Graph* body = loop.argument("body") ? operators_.functionNamed(loop.argument("body")->text()) : nullptr;
    if (!body || position >= std::min(body->outputs().size(), loop.results().size())) return false;
    if (&originalOf(*body->outputs()[position]) != inputs_[body][position]) return false;
    passedOn_.insert(&body->returnNode()->use(position));
    return true;
  }

  /// Whether `use` only reads its value, which is the buffer of an old variable or a handle.
  bool reads(const Use& use) {
    const Node& user = *use.user();
    if (use.value()->type().isTensor()) {
      const Signature* signature = operators_.signatureOf(user);
      if (!signature) return operators_.functionOf(user) || user.body();
      return use.index() >= signature->parameters.size() || signature->parameters[use.index()].aliasSet == 0;
    }
    const bool isPlainGather = user.op() == "ResourceGather" && readOperandsOf(user).size() == 2 &&
                               operators_.argumentOf(user, "batch_dims")->asInt() == 0;
    return use.index() == 0 && (user.op() == "ReadVariableOp" || isPlainGather);
  }

  void follow(const Value* handle, const Value* variable) {
    for (Use* use : handle->uses()) {
      const Node& user = *use->user();
      const bool isIdle = &user.graph() == &model_.graph() && user.isCall() && !inService_.contains(&user);
      if (isIdle || onlyWaits(*use) || passedOn_.contains(use)) continue;
      if (user.isCall() && reads(*use)) {
        reads_.emplace_back(use, variable);
        continue;
      }
      const std::vector<const Value*> receivers = user.isCall() ? receiversOf(*use) : std::vector<const Value*>();
      for (const Value* receiver : receivers) reach(receiver, variable);
      if (receivers.empty()) changing_.insert(variable);
    }
  }

  /// Any caller of a function may pass it another handle, also one that was not followed.
  void findAmbiguousHandles() {
    for (const auto& [handle, variable] : reached_) {
      if (changing_.contains(variable) || !areAlike(variable, variableOf(handle))) ambiguous_.insert(handle);
    }
    absl::flat_hash_map<const Value*, std::vector<const Value*>> passedTo;
    for (const Graph* graph : model_.graphs()) {
      for (const Node* node : graph->nodes()) {
        for (size_t i = 0; i < readOperandsOf(*node).size(); ++i) {
          const Value* operand = node->operands()[i];
          for (const Value* receiver : receiversOf(node->use(i))) {
            passedTo[operand].push_back(receiver);
            if (!areAlike(variableOf(operand), variableOf(receiver))) ambiguous_.insert(receiver);
          }
        }
      }
    }
    for (std::vector<const Value*> pending(ambiguous_.begin(), ambiguous_.end()); !pending.empty();) {
      const Value* handle = pending.back();
      pending.pop_back();
      for (const Value* receiver : passedTo[handle]) {
        if (ambiguous_.insert(receiver).second) pending.push_back(receiver);
      }
    }
  }

  const Value* variableOf(const Value* handle) const {
    const auto found = variableOf_.find(handle);
    return found == variableOf_.end() ? nullptr : found->second;
  }

  using Values = absl::flat_hash_set<const Value*>;

  Model& model_;
  Operators operators_;
  absl::flat_hash_set<const Node*> inService_;
  absl::flat_hash_map<const Graph*, std::vector<Value*>> inputs_;
  std::vector<std::pair<const Value*, const Value*>> reached_;  // A handle and its variable.
  absl::flat_hash_set<std::pair<const Value*, const Value*>> seen_;
  absl::flat_hash_map<const Value*, const Value*> variableOf_;
  absl::flat_hash_map<std::pair<const Value*, const Value*>, bool> areAlike_;
  absl::flat_hash_set<const Use*> passedOn_;
  std::vector<std::pair<Use*, const Value*>> reads_;
  Values changing_;
  Values ambiguous_;  // The handles that may stand for several contents.
};

}  // namespace

absl::flat_hash_set<const Node*> nodesInService(const Graph& graph) {
  absl::flat_hash_set<const Node*> needed;
  for (const Argument& output : graph.returnNode()->arguments()) {
    const bool serves = output.passing != Passing::After || output.name == kInit;
    if (serves && output.term.asValue()) needed.insert(output.term.asValue()->producer());
  }
  for (const Node* node = graph.lastNode(); node; node = node->previous()) {
    if (!needed.contains(node)) continue;
    for (const Value* operand : node->operands()) needed.insert(operand->producer());
  }
  return needed;
}

VariableUses traceVariables(Model& model, bool withSavedFunctions) {
  return HandleTracer(model, withSavedFunctions).uses();
}

}  // namespace graphmatch::tensorflow
