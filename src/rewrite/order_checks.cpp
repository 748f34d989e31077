// The nodes of a match lie scattered among others, and a splice does all their work at one position. That is the same
// only if nothing in between writes to what they read, reads what they write, or draws random numbers when they do.
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "rewrite/plan.h"
#include "rewrite/storage_source.h"

namespace graphmatch {
namespace {

class OrderChecker {
 public:
  OrderChecker(const Plan& plan, GraphFacts& facts)
      : plan_(plan),
        facts_(facts),
        operators_(facts.operators()),
        isRemoved_([&plan](const Node* node) { return plan.removes(node); }) {}

  absl::Status check() {
    for (const Node* node : plan_.moved) GM_RETURN_IF_ERROR(checkMoved(*node));
    if (!operators_.anyEffects()) return absl::OkStatus();
    GM_RETURN_IF_ERROR(checkWrites());
    for (const Node* node : plan_.matched) {
      GM_RETURN_IF_ERROR(plan_.removes(node) ? checkCrossing(*node) : checkKept(*node));
    }
    return absl::OkStatus();
  }

 private:
  /// The nodes whose orders lie strictly between the two.
  struct Stretch {
    uint64_t after;
    uint64_t before;
  };

  /// What lies between `node` and the drafts, which go just before the position.
  Stretch crossedBy(const Node& node) const {
    const uint64_t position = plan_.position->order();
    if (node.order() < position) return {node.order(), position};
    return {position - 1, node.order()};
  }

  /// A bystander that has to go behind the drafts. Only a pure one may, since nothing here follows its effects.
  absl::Status checkMoved(const Node& node) {
    if (operators_.effectsOf(node).pure()) return checkCrossing(node);
    return invalid("it would have to move ", quote(node.label()), ", which has side effects");
  }

  /// Fails unless `node` would read the same content, and draw the same numbers, at the position.
  absl::Status checkCrossing(const Node& node) {
    const Stretch crossed = crossedBy(node);
    GM_RETURN_IF_ERROR(checkUnwritten(node.operands(), crossed));
    const Effects effects = operators_.effectsOf(node);
    if (!effects.random) return absl::OkStatus();
    const Node* draw = facts_.randomBetween(crossed.after, crossed.before, isRemoved_);
    if (!draw) return absl::OkStatus();
    return invalid("it would change the order of ", effects.stateful ? "uses of the model's state" : "random draws",
                   " with ", quote(draw->label()), hintAtDeclaring(std::array{&node, draw}));
  }

  /// A matched node that stays does not move. But the rule takes its results for a function of its operands, which they
  /// are at the position only if neither has been written to since.
  absl::Status checkKept(const Node& node) {
    GM_RETURN_IF_ERROR(checkUnwritten(node.operands(), crossedBy(node)));
    GM_RETURN_IF_ERROR(checkUnwritten(node.results(), crossedBy(node)));
    // Its own write counts too: by a value from before the write, the rule means the old content, which is gone.
    for (const Value* target : operators_.effectsOf(node).written) {
      const auto meansOldContent = [&](const Value* value) {
        const Node& producer = *value->producer();
        return producer.attached() && producer.order() < node.order() && facts_.mayAlias(value, target);
      };
      bool isRead = std::any_of(plan_.replacements.begin(), plan_.replacements.end(), meansOldContent);
      for (const Node* draft : plan_.drafts)
        isRead = isRead || std::any_of(draft->operands().begin(), draft->operands().end(), meansOldContent);
      if (isRead) return writeInTheMiddle(node, *target);
    }
    return absl::OkStatus();
  }

  absl::Status checkUnwritten(std::span<Value* const> values, Stretch stretch) {
    for (const Value* value : values) {
      const Node* writer = facts_.writerBetween(value, stretch.after, stretch.before, isRemoved_);
      if (writer) return writeInTheMiddle(*writer, *value);
    }
    return absl::OkStatus();
  }

  /// The way out, if the effects of one of `nodes` are only assumed.
  std::string hintAtDeclaring(const auto& nodes) {
    for (const Node* node : nodes) {
      if (node->hasSubgraphs() || operators_.signatureOf(*node) || operators_.effectsOf(*node).pure()) continue;
      return cat("; ", printable(node->op()), " has no signature, so declare it with `op` if it does no such thing");
    }
    return {};
  }

  static absl::Status writeInTheMiddle(const Node& writer, const Value& value) {
    return invalid(quote(writer.label()), " writes to the storage of ", quote(value.name()),
                   " in the middle of the match");
  }

  /// Both sides must write to the same storage outside themselves, apart from writes that nothing can see. An outline
  /// does so by construction.
  absl::Status checkWrites() {
    const std::vector<const Value*> newTargets = outsideTargetsOf(plan_.drafts);
    if (!plan_.isOutline && !newTargets.empty()) {
      const std::vector<const Value*> oldTargets = outsideTargetsOf(plan_.removed);
      for (const Value* target : newTargets) {
        if (std::find(oldTargets.begin(), oldTargets.end(), target) != oldTargets.end()) continue;
        return invalid("the replacement writes to ", quote(target->name()), ", and the match does not",
                       hintAtDeclaring(plan_.drafts));
      }
    }
    for (const Node* node : plan_.removed) {
      for (const Value* target : operators_.effectsOf(*node).written) {
        const Value* storage = sourceOf(target).value;
        const bool isRedone = std::find(newTargets.begin(), newTargets.end(), storage) != newTargets.end();
        if (plan_.isOutline || isRedone) {
          GM_RETURN_IF_ERROR(checkReaders(*node, target));
        } else if (!facts_.writesHarmlessly(*node)) {
          return invalid(quote(node->label()),
                         " writes to storage that something else can see, and the replacement does not");
        }
      }
    }
    return absl::OkStatus();
  }

  StorageSource sourceOf(const Value* value) { return traceStorage(value, HarmlessWrite::Aliases, plan_, facts_); }

  /// The values that stay in the graph, and whose storage `nodes` write to.
  std::vector<const Value*> outsideTargetsOf(std::span<Node* const> nodes) {
    std::vector<const Value*> targets;
    for (const Node* node : nodes) {
      for (const Value* target : operators_.effectsOf(*node).written) {
        const StorageSource source = sourceOf(target);
        if (!source.isFresh) targets.push_back(source.value);
      }
    }
    return targets;
  }

  /// The write of `writer` will happen at the position. Every other reader of `target` must stay on its side of it.
  absl::Status checkReaders(const Node& writer, const Value* target) {
    const Node* first = std::min<const Node*>(plan_.matched[0], plan_.position, precedes);
    const uint64_t end = std::max(writer.order(), plan_.position->order());
    const auto showsTarget = [&](const Value* operand) { return facts_.mayAlias(operand, target); };
    for (const Node* node = first; node && node->order() < end; node = node->next()) {
      const bool wasBefore = precedes(node, &writer);
      const bool staysBefore = precedes(node, plan_.position) && !plan_.moves(node);
      if (wasBefore == staysBefore || plan_.removes(node)) continue;
      if (std::none_of(node->operands().begin(), node->operands().end(), showsTarget)) continue;
      return invalid(quote(node->label()), " reads what ", quote(writer.label()),
                     " writes, in the middle of the match");
    }
    return absl::OkStatus();
  }

  const Plan& plan_;
  GraphFacts& facts_;
  Operators& operators_;
  GraphFacts::NodeFilter isRemoved_;
};

/// Whether the plan merges nodes that directly follow each other, so that nothing moves past anything.
bool outlinesUnbrokenRun(const Plan& plan) {
  if (!plan.isOutline || plan.removed.size() != plan.matched.size()) return false;
  const auto isGap = [](const Node* a, const Node* b) { return a->next() != b; };
  return std::adjacent_find(plan.matched.begin(), plan.matched.end(), isGap) == plan.matched.end();
}

}  // namespace

absl::Status checkOrder(const Plan& plan, GraphFacts& facts) {
  if (outlinesUnbrokenRun(plan)) return absl::OkStatus();
  return OrderChecker(plan, facts).check();
}

}  // namespace graphmatch
