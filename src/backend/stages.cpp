// Each call gets a level: an odd one if it is supported, an even one if not, and the lowest that is not below any call
// that it follows. Edges then never lead down, so the calls of one level can run together without a cycle. The calls on
// the longest path have a level each, with an unsupported call between any two regions, so no two can be joined.
#include "backend/stages.h"

#include <algorithm>
#include <map>

#include "backend/fused_groups.h"
#include "base/log.h"
#include "ir/waiting.h"
#include "subgraph/border.h"

namespace graphmatch {
namespace {

using Tie = Dependencies::Tie;

class StageFinder {
 public:
  StageFinder(const Graph& graph, Survey& survey)
      : graph_(graph), survey_(survey), facts_(survey.factsOf(graph)), dependencies_(graph, facts_) {
    for (Node* call : graph.nodes()) {
      const bool isSupported = survey.runsWhole(*call) && refusalOf({call}).ok();
      if (isSupported && isRepeatable(*call)) {
        stages_.repeatable.insert(call);
      } else {
        places_[call] = {.isSupported = isSupported, .zone = facts_.operators().semantics().zoneOf(*call, facts_)};
      }
    }
  }

  Stages find(size_t minNodes) && {
    setAsideStrandedBookkeeping();
    sortIntoStages();
    // A dialect may refuse a region for the sake of one call's side effects.
    if (setAsideSideEffects()) sortIntoStages();
    std::vector<Stage> stages;
    for (Stage& stage : stages_.inOrder) {
      stage.isSupported = stage.isSupported && stage.calls.size() >= minNodes && canMerge(stage);
      if (stage.isSupported || stages.empty() || stages.back().isSupported) {
        stages.push_back(std::move(stage));
      } else {
        std::ranges::copy(stage.calls, std::back_inserter(stages.back().calls));
      }
    }
    for (Stage& stage : stages) std::ranges::sort(stage.calls, precedes);
    stages_.inOrder = std::move(stages);
    return std::move(stages_);
  }

 private:
  struct Place {
    bool isSupported = false;
    size_t zone = 0;
    size_t level = 0;
  };

  /// Whether each region that reads `call` can have a copy of it: a constant, or a short chain of conversions of one.
  /// A longer chain would cost its length for each region.
  bool isRepeatable(const Node& call, int depth = 0) const {
    constexpr int kLongestChain = 3;
    if (!awaitedBy(call).empty()) return false;
    if (statesConstant(call)) return true;
    const Signature* signature = facts_.operators().signatureOf(call);
    const bool converts = facts_.operators().semantics().quantises(call) || (signature && signature->cast);
    if (!converts || depth == kLongestChain) return false;
    const auto isFixed = [&](const Value* operand) {
      const Node* producer = operand->producer();
      if (facts_.isWritten(operand)) return false;
      return producer->isCall() ? stages_.repeatable.contains(producer) && isRepeatable(*producer, depth + 1)
                                : operand->isWeight() || operand->constant();
    };
    const auto isWritten = [&](const Value* result) { return facts_.isWritten(result); };
    return std::ranges::all_of(call.operands(), isFixed) && std::ranges::none_of(call.results(), isWritten) &&
           facts_.operators().effectsOf(call).pure();
  }

  absl::Status refusalOf(std::vector<Node*> members) const {
    Outline outline{std::move(members)};
    completeInterface(outline);
    return checkOutline(outline, facts_);
  }

  bool canMerge(const Stage& stage) const {
    const absl::Status refusal = refusalOf(stages_.membersOf(stage));
    if (!refusal.ok())
      warn("the region that ends in ", quote(stage.calls.back()->label()), " is left as it is: ", messageOf(refusal));
    return refusal.ok();
  }

  /// Treats a bookkeeping call as unsupported if an unsupported call reads it, and its result cannot leave a region.
  void setAsideStrandedBookkeeping() {
    const auto isOutside = [&](const Use* use) {
      return places_.contains(use->user()) && !places_.at(use->user()).isSupported;
    };
    for (const Node* call = graph_.lastNode(); call; call = call->previous()) {
      if (!places_.contains(call) || !isBookkeeping(*call)) continue;
      for (const Value* result : call->results()) {
        const bool canLeave = facts_.operators().semantics().checkAsOutput(*result).ok();
        if (!canLeave && std::ranges::any_of(result->uses(), isOutside)) places_.at(call).isSupported = false;
      }
    }
  }

  bool setAsideSideEffects() {
    bool hasAny = false;
    for (const Stage& stage : stages_.inOrder) {
      if (!stage.isSupported || refusalOf(stages_.membersOf(stage)).ok()) continue;
      for (const Node* call : stage.calls) {
        if (facts_.operators().effectsOf(*call).pure()) continue;
        places_.at(call).isSupported = false;
        hasAny = true;
      }
    }
    return hasAny;
  }

  /// By how many levels `later` must be above `earlier`, at least.
  static size_t gapBetween(const Place& earlier, const Place& later) {
    if (earlier.isSupported != later.isSupported) return 1;
    return later.isSupported && earlier.zone != later.zone ? 2 : 0;
  }

  template <typename Visit>
  void forEachPlaceBefore(const Node& call, const Visit& visit) {
    dependencies_.forEachBefore(call, Tie::Sequence, [&](const Node* earlier) {
      if (const auto found = places_.find(earlier); found != places_.end()) visit(earlier, found->second);
    });
  }

  void placeEarly(const FusedGroups& fused) {
    for (const Node* call : fused.order) {
      if (stages_.repeatable.contains(call)) continue;
      Place& place = places_.at(call);
      place.level = place.isSupported ? 1 : 0;
      forEachPlaceBefore(*call, [&](const Node*, const Place& earlier) {
        place.level = std::max(place.level, earlier.level + gapBetween(earlier, place));
      });
      const std::span<Node* const> group = fused.groupOf(call);
      if (group.empty() || group.back() != call) continue;
      for (const Node* member : group) place.level = std::max(place.level, places_.at(member).level);
      for (const Node* member : group) places_.at(member).level = place.level;
    }
  }

  /// Moves what is computed from weights alone to the latest level that its readers allow. Otherwise it would all be in
  /// the first stages, and be handed on from there.
  void delayWorkOnWeights(const FusedGroups& fused) {
    NodeSet onWeights;
    const auto isOfWeights = [&](const Value* operand) {
      const Node* producer = operand->producer();
      return isFixed(*operand) || onWeights.contains(producer) || stages_.repeatable.contains(producer);
    };
    for (const Node* call : graph_.nodes()) {
      if (places_.contains(call) && std::ranges::all_of(call->operands(), isOfWeights)) onWeights.insert(call);
    }
    absl::flat_hash_map<const Node*, size_t> latest;
    for (const Node* call = graph_.lastNode(); call; call = call->previous()) {
      if (!places_.contains(call)) continue;
      Place& place = places_.at(call);
      if (latest.contains(call) && fused.groupOf(call).empty()) place.level = latest.at(call);
      forEachPlaceBefore(*call, [&](const Node* earlier, const Place& before) {
        if (!onWeights.contains(earlier)) return;
        size_t& level = latest.try_emplace(earlier, SIZE_MAX).first->second;
        level = std::min(level, place.level - gapBetween(before, place));
      });
    }
  }

  void sortIntoStages() {
    const Coverage& coverage = survey_.coverageOf(graph_);
    const auto canShareRegion = [&](const Node* a, const Node* b) {
      return places_.at(a).isSupported && gapBetween(places_.at(a), places_.at(b)) == 0;
    };
    const FusedGroups fused = findFusedGroups(graph_, coverage, stages_.repeatable, canShareRegion, facts_);
    for (const Node* call : coverage.inGroups) {
      if (places_.contains(call) && fused.groupOf(call).empty()) places_.at(call).isSupported = false;
    }
    placeEarly(fused);
    delayWorkOnWeights(fused);

    stages_.inOrder.clear();
    std::map<size_t, std::vector<Node*>> byLevel;
    for (Node* call : graph_.nodes()) {
      if (places_.contains(call)) byLevel[places_.at(call).level].push_back(call);
    }
    for (const auto& [level, calls] : byLevel) {
      absl::flat_hash_map<size_t, size_t> stageOfZone;
      for (Node* call : calls) {
        const Place& place = places_.at(call);
        const auto [stage, isNew] = stageOfZone.emplace(place.isSupported ? place.zone : 0, stages_.inOrder.size());
        if (isNew) stages_.inOrder.push_back({place.isSupported});
        stages_.inOrder[stage->second].calls.push_back(call);
      }
    }
  }

  const Graph& graph_;
  Survey& survey_;
  GraphFacts& facts_;
  Dependencies dependencies_;
  absl::flat_hash_map<const Node*, Place> places_;  // Of all calls but the repeatable ones.
  Stages stages_;
};

}  // namespace

std::vector<Node*> Stages::membersOf(const Stage& stage) const {
  std::vector<Node*> members = stage.calls;
  NodeSet added;
  for (size_t i = 0; i < members.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    for (const Value* operand : members[i]->operands()) {
      Node* producer = operand->producer();
      if (repeatable.contains(producer) && added.insert(producer).second) members.push_back(producer);
    }
  }
  if (!added.empty()) std::ranges::sort(members, precedes);
  return members;
}

Stages findStages(const Graph& graph, Survey& survey, size_t minNodes) {
  return StageFinder(graph, survey).find(minNodes);
}

}  // namespace graphmatch
