#include "frameworks/tensorflow/dialect/edit_checks.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/status.h"
#include "base/word_list.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/control_flow.h"
#include "frameworks/tensorflow/dialect/file_facts.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

bool isSteering(const Node* node) { return steeringOf(node->op()) != Steering::None; }

absl::Status checkNoneIsFed(std::span<Node* const> nodes) {
  for (const Node* node : nodes) {
    const bool isFed = std::ranges::any_of(node->results(), [](const Value* result) { return mayBeFed(*result); });
    if (isFed || node->op().starts_with("Placeholder")) return invalid("callers may feed ", quote(node->label()));
  }
  return absl::OkStatus();
}

absl::Status checkContextsStay(const Substitution& substitution, Operators& operators) {
  auto& contexts = operators.notes<Contexts>();
  for (size_t i = 0; i < substitution.olds.size(); ++i) {
    const Value& old = *substitution.olds[i];
    if (contexts.of(old) == contexts.of(*substitution.replacements[i])) continue;
    return invalid(quote(old.name()), " would be computed in another branch or loop than it is");
  }
  return absl::OkStatus();
}

/// A computed value is a snapshot of an old variable, which a later write does not reach.
absl::Status checkSnapshotStays(const Value& old, const Value& replacement, Operators& operators) {
  const bool wasAlias = old.producer()->op() == "Identity" && !isReference(replacement, operators);
  if (wasAlias || !mayShowReference(replacement, operators)) return absl::OkStatus();
  return invalid(quote(old.name()), " reads the variable behind ", quote(replacement.name()),
                 ", which may change later");
}

/// An output called `node:2` can keep that name only if the results before it are outputs too.
absl::Status checkPortsCanStay(const Node& call) {
  const auto isPublic = [](const Value* result) { return isOutputOfModel(*result); };
  const std::span<Value* const> results = call.results();
  const auto first = std::ranges::find_if_not(results, isPublic);
  const auto stranded = std::find_if(first, results.end(), [&](const Value* result) {
    return isPublic(result) && result->name().find(':') != std::string_view::npos;
  });
  if (stranded == results.end()) return absl::OkStatus();
  return invalid("the graph output ", quote((*stranded)->name()), " must keep its name");
}

/// Checks a replacement that is no new call, but a value that the graph already has.
absl::Status checkStandIn(const Value& old, const Value& replacement, Operators& operators) {
  const Node& producer = *replacement.producer();
  if (steeringOf(producer.op()) == Steering::Switch)
    return invalid(quote(old.name()), " marks one side of ", quote(producer.label()), ", and so must stay");
  const auto* facts = operators.model().envelope<FileFacts>();
  const bool mayBeFetched = facts && facts->nodeNames.contains(replacement.name());
  const bool needsOwnName = mayBeFetched || producer.results().size() > 1 || !operators.effectsOf(producer).pure();
  if (needsOwnName && isOutputOfModel(old))
    return invalid("the graph output ", quote(old.name()), " must keep its name");
  return absl::OkStatus();
}

/// The number of loops around the work that `node` steers; none unless it is part of a loop.
std::optional<size_t> depthOfLoop(const Node& node, Contexts& contexts) {
  const Steering steering = steeringOf(node.op());
  if (steering == Steering::Enter) return contexts.after(node)->frames.size();
  const bool isOfLoop = steering == Steering::Exit || steering == Steering::NextIteration || node.op() == "LoopCond" ||
                        !backEdgesOf(node).empty();
  return isOfLoop ? std::optional(contexts.before(node)->frames.size()) : std::nullopt;
}

/// Fails for a region with only a part of a conditional or a loop: a call is dead as a whole if any operand is.
absl::Status checkIsWhole(const RegionBorder& region, Contexts& contexts) {
  absl::flat_hash_set<const Value*> read;
  for (const Node* member : region.members) read.insert(readOperandsOf(*member).begin(), readOperandsOf(*member).end());
  std::vector<const Context*> ofInputs;
  ofInputs.reserve(region.inputs.size());
  for (const Value* input : region.inputs)
    ofInputs.push_back(read.contains(input) ? contexts.of(*input) : contexts.after(*input->producer()));
  const Context* around = contexts.whereAllExist(ofInputs);
  for (const Node* member : region.members) {
    if (depthOfLoop(*member, contexts).value_or(SIZE_MAX) > around->frames.size()) continue;
    return invalid("the region cuts through the loop of ", quote(member->label()),
                   "; take all of it, or a part of its body");
  }
  for (const Value* output : region.outputs) {
    const Context* own = contexts.of(*output);
    if (own == around) continue;
    return invalid("the region cuts through a ", own->frames == around->frames ? "conditional" : "loop", " at ",
                   quote(output->name()), "; take all of it, with its predicate, or a part of one branch");
  }
  return absl::OkStatus();
}

bool mayChangeState(const Node& node, Operators& operators) {
  if (isSteering(&node) || isAmong(node.op(), "ReadVariableOp ResourceGather VarHandleOp")) return false;
  const Effects effects = operators.effectsOf(node);
  return effects.stateful || effects.observable;
}

/// A call runs all its members, whichever of its results is fetched.
absl::Status checkEffectsAreForAll(const RegionBorder& region, Operators& operators) {
  const auto acts = [&](const Node* member) { return mayChangeState(*member, operators); };
  if (region.outputs.size() < 2 || std::ranges::none_of(region.members, acts)) return absl::OkStatus();
  for (const Value* output : region.outputs) {
    absl::flat_hash_set<const Node*> needed = {output->producer()};
    for (auto member = region.members.rbegin(); member != region.members.rend(); ++member) {
      if (needed.contains(*member)) {
        for (const Value* operand : (*member)->operands()) needed.insert(operand->producer());
      } else if (acts(*member) && !isToken(*output) && output->producer()->op() != "Const") {
        return invalid("fetching ", quote(output->name()), " would then run ", quote((*member)->label()),
                       ", which has side effects");
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status checkReplacement(const Substitution& substitution, Operators& operators) {
  GM_RETURN_IF_ERROR(checkNoneIsFed(substitution.matched));
  for (const std::span<Node* const> nodes : {substitution.removed, substitution.drafts}) {
    const auto steering = std::ranges::find_if(nodes, isSteering);
    if (steering != nodes.end())
      return invalid(printable((*steering)->op()), " decides which nodes run, so no rule may add or remove one");
  }
  for (size_t i = 0; i < substitution.olds.size(); ++i) {
    const Value& old = *substitution.olds[i];
    const Value& replacement = *substitution.replacements[i];
    GM_RETURN_IF_ERROR(checkSnapshotStays(old, replacement, operators));
    if (runsFunctions(*replacement.producer()) && (isAwaited(old) || !substitution.awaited.empty()))
      return invalid("a node waits for ", quote(old.name()), ", and to wait for a call is not to wait for its result");
    if (replacement.producer()->attached()) GM_RETURN_IF_ERROR(checkStandIn(old, replacement, operators));
  }
  return checkContextsStay(substitution, operators);
}

absl::Status checkInlining(const Substitution& substitution, Operators& operators) {
  GM_RETURN_IF_ERROR(checkNoneIsFed(substitution.matched));
  const Node& call = *substitution.matched[0];
  GM_RETURN_IF_ERROR(checkPortsCanStay(call));
  auto& contexts = operators.notes<Contexts>();
  const bool mayBeDead = contexts.after(call) != contexts.outermost();
  for (const Node* draft : substitution.drafts) {
    if (!draft->isCall()) continue;
    if (mayBeDead && mayChangeState(*draft, operators))
      return invalid(quote(draft->label()), " has side effects, and could run outside the branch or loop of the call");
    if (call.body()) continue;
    if (steeringOf(draft->op()) == Steering::Enter)
      return invalid("it has a loop of TensorFlow 1, whose frame could clash with another of that name");
    if (!operators.signatureOf(*draft) && !operators.functionOf(*draft) && !draft->body())
      return invalid("the order of the results of ", printable(draft->op()), " is unknown");
  }
  return checkContextsStay(substitution, operators);
}

absl::Status checkRegionBorder(const RegionBorder& region, Operators& operators) {
  if (region.becomesCall || std::ranges::any_of(region.members, isSteering))
    GM_RETURN_IF_ERROR(checkIsWhole(region, operators.notes<Contexts>()));
  if (!region.becomesCall) return absl::OkStatus();
  GM_RETURN_IF_ERROR(checkNoneIsFed(region.members));
  for (const Node* member : region.members) {
    const Signature* signature = operators.signatureOf(*member);
    if (member->op() == "VarHandleOp" || (signature && passesReferences(*signature)))
      return invalid("a function cannot hold ", quote(member->label()),
                     ", which is or changes a variable of the graph");
    const auto* facts = operators.model().envelope<FileFacts>();
    if (facts && facts->restoringNodes.contains(member->id()))
      return invalid("a function cannot hold ", quote(member->label()), ", which restores the variables");
  }
  return checkEffectsAreForAll(region, operators);
}

}  // namespace graphmatch::tensorflow
