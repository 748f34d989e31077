// A rule says that its two sides have the same numbers. They may still differ in which values share storage: removing a
// `clone` joins two, and a kernel that stands for a view parts them. Only a write can tell the difference, so it is
// allowed unless a later node, the caller or the owner of the graph may make one.
#include <algorithm>
#include <cstdint>

#include <absl/container/flat_hash_map.h>

#include "base/status.h"
#include "rewrite/plan.h"
#include "rewrite/storage_source.h"

namespace graphmatch {
namespace {

class AliasChecker {
 public:
  AliasChecker(const Plan& plan, GraphFacts& facts) : plan_(plan), facts_(facts) {}

  /// Fails if a write could tell the old value `index` from its replacement.
  absl::Status check(size_t index) {
    // Each has a storage of its own, so a write to it reaches nothing else, either way.
    if (hasOwnStorage(plan_.olds, index) && hasOwnStorage(plan_.replacements, index)) return absl::OkStatus();

    // Two views of one storage see the same writes. But each has its own shape, which a write such as `unsqueeze_`
    // changes for that view alone.
    const Value* old = plan_.olds[index];
    const StorageSource before = sourceOf(old);
    const StorageSource after = sourceOf(plan_.replacements[index]);
    const bool isSameStorage = before.value == after.value && before.isCertain && after.isCertain;
    if (isSameStorage && !facts_.isReshaped(old)) return absl::OkStatus();

    GM_RETURN_IF_ERROR(checkLaterWrites(old, before, after));
    const bool leavesTheGraph = facts_.operators().traits().hasMutableTensors && facts_.reachesOutput(old);
    if (!leavesTheGraph || isSameStorage) return absl::OkStatus();
    GM_RETURN_IF_ERROR(checkCallersWrites(index, before, after));
    return checkOwnersWrites(index, before);
  }

 private:
  /// For the source of each storage, how many values have that storage.
  using SharerCounts = absl::flat_hash_map<const Value*, size_t>;

  StorageSource sourceOf(const Value* value) { return traceStorage(value, HarmlessWrite::Allocates, plan_, facts_); }

  /// Whether `values[index]` is allocated within the plan, and no other of `values` has that storage.
  bool hasOwnStorage(const std::vector<Value*>& values, size_t index) {
    const StorageSource own = sourceOf(values[index]);
    if (!own.isFresh || values.size() == 1) return own.isFresh;
    SharerCounts& sharers = &values == &plan_.olds ? sharersAmongOlds_ : sharersAmongReplacements_;
    if (sharers.empty()) {
      for (const Value* value : values) ++sharers[sourceOf(value).value];
    }
    return sharers.at(own.value) == 1;
  }

  /// A write to the old value, to what it was a view of, or to what it would be a view of, would reach other values
  /// than it did. Writes before the match are over by then, and those of the match are `checkOrder`'s.
  absl::Status checkLaterWrites(const Value* old, const StorageSource& before, const StorageSource& after) {
    const auto isRemoved = [&](const Node* node) { return plan_.removes(node); };
    for (const Value* value : {old, before.value, after.value}) {
      const Node* writer = facts_.writerBetween(value, plan_.matched[0]->order(), UINT64_MAX, isRemoved);
      if (!writer) continue;
      return invalid("it would change which values share storage with ", quote(old->name()), ", and ",
                     quote(writer->label()), " writes to it later");
    }
    return absl::OkStatus();
  }

  /// The caller may write to an input or an output between runs, so an output must not come to share storage with one.
  /// The reverse is allowed: an output that stops being a view has the same numbers when the caller gets it.
  absl::Status checkCallersWrites(size_t index, const StorageSource& before, const StorageSource& after) {
    // What only may be a copy promised the caller nothing, unless the graph itself overwrites the source on its next
    // run.
    const bool wasCopy = before.isFresh || (!before.isCertain && facts_.isWritten(after.value));
    const bool callerHasSource =
        !after.isFresh && (facts_.reachesInput(after.value) || facts_.reachesOutput(after.value));
    if (wasCopy && callerHasSource) return sharedOutput(after.value);

    for (size_t other = 0; other < index; ++other) {
      const bool wereApart = sourceOf(plan_.olds[other]).value != before.value;
      const bool areJoined = sourceOf(plan_.replacements[other]).value == after.value;
      if (wereApart && areJoined && facts_.reachesOutput(plan_.olds[other])) return sharedOutput(plan_.olds[other]);
    }
    return absl::OkStatus();
  }

  /// The graph around a nested one may write through any result of the owner, and count on that reaching an operand.
  /// Its facts are not at hand, so here an output must not stop being a view either.
  absl::Status checkOwnersWrites(size_t index, const StorageSource& before) {
    const bool isNested = plan_.matched[0]->graph().owner() != nullptr;
    if (!isNested || hasOwnStorage(plan_.olds, index)) return absl::OkStatus();
    return invalid("it would change whether an output of the nested graph shares storage with ",
                   quote(before.value->name()));
  }

  static absl::Status sharedOutput(const Value* other) {
    return invalid("a graph output would share storage with ", quote(other->name()), ", which the caller can see");
  }

  const Plan& plan_;
  GraphFacts& facts_;
  SharerCounts sharersAmongOlds_;  // Both are filled at the first question.
  SharerCounts sharersAmongReplacements_;
};

}  // namespace

absl::Status checkAliases(const Plan& plan, GraphFacts& facts) {
  if (plan.isOutline || plan.ownsReplacements || !facts.operators().anyEffects()) return absl::OkStatus();
  AliasChecker checker(plan, facts);
  for (size_t i = 0; i < plan.olds.size(); ++i) GM_RETURN_IF_ERROR(checker.check(i));
  return absl::OkStatus();
}

}  // namespace graphmatch
