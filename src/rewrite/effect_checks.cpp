#include "base/status.h"
#include "rewrite/plan.h"

namespace graphmatch {
namespace {

/// Where the storage of a value comes from, seen through the nodes that a plan removes or adds.
struct Provenance {
  const Value* root;
  bool fresh;    // `root` is allocated by one of those nodes; otherwise it is a value that stays.
  bool certain;  // No step on the way may copy.
};

class EffectChecker {
 public:
  EffectChecker(const Plan& plan, GraphFacts& facts)
      : plan_(plan),
        facts_(facts),
        operators_(facts.operators()),
        isRemoved_([&plan](const Node* node) { return plan.removes(node); }) {}

  absl::Status check() {
    for (const Node* node : plan_.moved) GM_RETURN_IF_ERROR(checkMove(*node));
    if (!operators_.anyEffects()) return absl::OkStatus();
    GM_RETURN_IF_ERROR(checkWrites());
    for (const Node* node : plan_.matched) {
      GM_RETURN_IF_ERROR(plan_.removes(node) ? checkCrossing(*node) : checkKept(*node));
    }
    for (size_t i = 0; i < plan_.olds.size() && !plan_.isOutline; ++i) GM_RETURN_IF_ERROR(checkAliasing(i));
    return absl::OkStatus();
  }

 private:
  /// The orders strictly between which lie the nodes that `from` would cross on its way to the position.
  std::pair<uint64_t, uint64_t> crossedBy(const Node& from) const {
    const uint64_t position = plan_.position->order();
    return from.order() < position ? std::pair(from.order(), position) : std::pair(position - 1, from.order());
  }

  absl::Status checkMove(const Node& node) {
    if (operators_.effectsOf(node).pure()) return checkCrossing(node);
    return invalid("it would have to move ", quote(node.label()), ", which has side effects");
  }

  absl::Status checkUnwritten(std::span<Value* const> values, const Node& from) {
    const auto [after, before] = crossedBy(from);
    for (const Value* value : values) {
      if (const Node* writer = facts_.writerBetween(value, after, before, isRemoved_)) return crossing(*writer, *value);
    }
    return absl::OkStatus();
  }

  static absl::Status crossing(const Node& writer, const Value& value) {
    return invalid(quote(writer.label()), " writes to the storage of ", quote(value.name()),
                   " in the middle of the match");
  }

  /// Whether `node`, taken to the position, still sees the same.
  absl::Status checkCrossing(const Node& node) {
    GM_RETURN_IF_ERROR(checkUnwritten(node.operands(), node));
    const auto [after, before] = crossedBy(node);
    const Node* draw = operators_.effectsOf(node).random ? facts_.randomBetween(after, before, isRemoved_) : nullptr;
    return draw ? invalid("it would change the order of random draws with ", quote(draw->label())) : absl::OkStatus();
  }

  /// A node that stays does not move, but the rule relies on what it read and gave being the same at the position.
  absl::Status checkKept(const Node& node) {
    GM_RETURN_IF_ERROR(checkUnwritten(node.operands(), node));
    GM_RETURN_IF_ERROR(checkUnwritten(node.results(), node));
    for (const Value* target : operators_.effectsOf(node).written) {
      const auto showsOldContent = [&](const Value* value) {
        return value->producer()->attached() && value->producer()->order() < node.order() &&
               facts_.mayAlias(value, target);
      };
      const auto readsOldContent = [&](const Node* draft) {
        return std::any_of(draft->operands().begin(), draft->operands().end(), showsOldContent);
      };
      if (std::any_of(plan_.drafts.begin(), plan_.drafts.end(), readsOldContent) ||
          std::any_of(plan_.replacements.begin(), plan_.replacements.end(), showsOldContent)) {
        return crossing(node, *target);
      }
    }
    return absl::OkStatus();
  }

  /// The values that stay and that `nodes` write to.
  std::vector<const Value*> outsideTargets(const std::vector<Node*>& nodes) {
    std::vector<const Value*> targets;
    for (const Node* node : nodes) {
      for (const Value* target : operators_.effectsOf(*node).written) {
        if (const Provenance source = trace(target, false); !source.fresh) targets.push_back(source.root);
      }
    }
    return targets;
  }

  absl::Status checkWrites() {
    const std::vector<const Value*> newTargets = outsideTargets(plan_.drafts);
    const auto among = [](const std::vector<const Value*>& values, const Value* value) {
      return std::find(values.begin(), values.end(), value) != values.end();
    };
    for (const Value* target : newTargets) {
      if (plan_.isOutline || among(outsideTargets(plan_.removed), target)) continue;
      return invalid("the replacement writes to ", quote(target->name()), ", and the match does not");
    }
    for (const Node* node : plan_.removed) {
      for (const Value* target : operators_.effectsOf(*node).written) {
        if (plan_.isOutline || among(newTargets, trace(target, false).root)) {
          GM_RETURN_IF_ERROR(checkReaders(*node, target));
        } else if (!facts_.writesHarmlessly(*node)) {
          return invalid(quote(node->label()),
                         " writes to storage that something else can see, and the replacement does not");
        }
      }
    }
    return absl::OkStatus();
  }

  /// A write that moves must leave every other reader of its target on the same side.
  absl::Status checkReaders(const Node& writer, const Value* target) {
    const uint64_t end = std::max(writer.order(), plan_.position->order());
    const Node* first = plan_.matched[0]->order() < plan_.position->order() ? plan_.matched[0] : plan_.position;
    for (const Node* node = first; node && node->order() < end; node = node->next()) {
      const bool wasBefore = node->order() < writer.order();
      const bool staysBefore = node->order() < plan_.position->order() && !plan_.moves(node);
      const auto aliases = [&](const Value* operand) { return facts_.mayAlias(operand, target); };
      if (wasBefore == staysBefore || plan_.removes(node) ||
          std::none_of(node->operands().begin(), node->operands().end(), aliases))
        continue;
      return invalid(quote(node->label()), " reads what ", quote(writer.label()),
                     " writes, in the middle of the match");
    }
    return absl::OkStatus();
  }

  /// With `harmlessIsFresh`, the result of an in-place operator whose write nobody sees counts as an allocation.
  Provenance trace(const Value* value, bool harmlessIsFresh) {
    for (bool certain = true;;) {
      const Node& producer = *value->producer();
      if (producer.attached() ? !plan_.removes(&producer) : !producer.isCall()) return {value, false, certain};
      const Effects effects = operators_.effectsOf(producer);
      const bool harmless =
          harmlessIsFresh && producer.attached() && !effects.written.empty() && facts_.writesHarmlessly(producer);
      if (effects.aliased.empty() && effects.resultsOverlap) return {producer.result(), true, false};
      if (effects.aliased.empty() || harmless) return {value, true, certain};
      if (effects.aliased.size() > 1) return {effects.aliased[0], false, false};
      certain = certain && effects.surelyAliases;
      value = effects.aliased[0];
    }
  }

  bool isSoleFresh(const std::vector<Value*>& values, size_t index) {
    const Provenance own = trace(values[index], true);
    const auto shares = [&](const Value* other) { return trace(other, true).root == own.root; };
    return own.fresh && std::count_if(values.begin(), values.end(), shares) == 1;
  }

  absl::Status checkAliasing(size_t index) {
    const Value* old = plan_.olds[index];
    const Provenance before = trace(old, true);
    const Provenance after = trace(plan_.replacements[index], true);
    if (isSoleFresh(plan_.olds, index) && isSoleFresh(plan_.replacements, index)) return absl::OkStatus();
    // Two views of one storage still have a shape each, which an operator such as `unsqueeze_` changes.
    const bool sameView = before.root == after.root && before.certain && after.certain;
    if (sameView && !facts_.isReshaped(old)) return absl::OkStatus();
    for (const Value* value : {old, before.root, after.root}) {
      if (const Node* writer = facts_.writerBetween(value, plan_.matched[0]->order(), UINT64_MAX, isRemoved_)) {
        return invalid("it would change which values share storage with ", quote(old->name()), ", and ",
                       quote(writer->label()), " writes to it later");
      }
    }
    const bool callerSees = operators_.traits().hasMutableTensors && facts_.reachesOutput(old);
    return callerSees && !sameView ? checkOutputAliasing(index, before, after) : absl::OkStatus();
  }

  /// The caller, or the next call, may write to an input or to an output.
  absl::Status checkOutputAliasing(size_t index, const Provenance& before, const Provenance& after) {
    const auto sharing = [](const Value* other) {
      return invalid("a graph output would share storage with ", quote(other->name()), ", which the caller can see");
    };
    const bool exposed = !after.fresh && (facts_.reachesInput(after.root) || facts_.reachesOutput(after.root));
    const bool wasCopy = before.fresh || (!before.certain && facts_.isWritten(after.root));
    if (wasCopy && exposed) return sharing(after.root);
    for (size_t other = 0; other < index; ++other) {
      const bool joined = trace(plan_.replacements[other], true).root == after.root &&
                          trace(plan_.olds[other], true).root != before.root;
      if (joined && facts_.reachesOutput(plan_.olds[other])) return sharing(plan_.olds[other]);
    }
    // The owner of a nested graph may write through any of its operands and results.
    if (plan_.matched[0]->graph().owner() && !isSoleFresh(plan_.olds, index)) {
      return invalid("it would change whether an output of the nested graph shares storage with ",
                     quote(before.root->name()));
    }
    return absl::OkStatus();
  }

  const Plan& plan_;
  GraphFacts& facts_;
  Operators& operators_;
  GraphFacts::NodeFilter isRemoved_;
};

}  // namespace

absl::Status checkEffects(const Plan& plan, GraphFacts& facts) {
  // Outlining an unbroken run of nodes moves nothing past anything.
  const auto isGap = [](const Node* a, const Node* b) { return a->next() != b; };
  if (plan.isOutline && plan.removed == plan.matched &&
      std::adjacent_find(plan.matched.begin(), plan.matched.end(), isGap) == plan.matched.end())
    return absl::OkStatus();
  return EffectChecker(plan, facts).check();
}

}  // namespace graphmatch
