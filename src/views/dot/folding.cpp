#include "views/dot/folding.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <tuple>

#include "views/dot/grouping.h"

namespace graphmatch::dot {
namespace {

constexpr size_t kAny = std::numeric_limits<size_t>::max();

/// How much of a tree may be open.
struct OpeningLimits {
  size_t depth = kAny;
  size_t boxesIfWhole = kAny;   // A picture of no more boxes is worth some scrolling.
  size_t boxesIfFolded = kAny;  // Any other is cut down to this.
  bool isOverview = false;      // Whether it may leave boxes unused, for a more even picture.
  bool opensCalls = true;
};

constexpr OpeningLimits kScreen = {.boxesIfWhole = 64, .boxesIfFolded = 28, .isOverview = true};
constexpr OpeningLimits kQuickLayout = {.boxesIfWhole = 400, .boxesIfFolded = 200};

/// Longer repeats stay closed in a folded picture: their first copy says it all.
constexpr size_t kMostCopiesShown = 8;

OpeningLimits limitsFor(const ViewOptions& options, Detail detail) {
  const bool isNeighbourhood = !options.around.empty();
  OpeningLimits limits;
  if (detail == Detail::Readable) limits = options.depth || isNeighbourhood ? kQuickLayout : kScreen;
  limits.depth = options.depth.value_or(kAny);
  limits.opensCalls = !isNeighbourhood;
  return limits;
}

bool mayOpen(const Part& part, const OpeningLimits& limits) {
  if (part.kind == Part::Kind::Call && !limits.opensCalls) return false;
  return !part.children.empty() && part.depth <= limits.depth;
}

size_t boxesWhenAllOpen(const Part& part, const OpeningLimits& limits) {
  if (!mayOpen(part, limits)) return 1;
  size_t boxes = part.isGroup() ? 0 : 1;
  for (const Part& child : part.children) boxes += boxesWhenAllOpen(child, limits);
  return boxes;
}

void openAll(Part& part, const OpeningLimits& limits) {
  part.isOpen = mayOpen(part, limits);
  if (!part.isOpen) return;
  for (Part& child : part.children) openAll(child, limits);
}

/// Opens one part after another, the most telling first, and passes over those that no longer fit.
class GreedyOpener {
 public:
  GreedyOpener(Part& root, const OpeningLimits& limits) : root_(root), limits_(limits) {}

  void run() {
    open(root_);
    while (!candidates_.empty()) {
      Part& part = *candidates_.extract(candidates_.begin()).mapped();
      if (isWorthOpening(part) && boxes_ + boxesAddedBy(part) <= limits_.boxesIfFolded) {
        open(part);
      } else if (part.kind == Part::Kind::Module) {
        largestClosed_ = std::max(largestClosed_, part.calls);
      }
    }
  }

 private:
  /// Repeats go last. Of the others, what is marked goes first, then what has a name, and then what is large.
  using Priority = std::tuple<bool, bool, bool, size_t>;

  static Priority priorityOf(const Part& part) {
    return {part.kind != Part::Kind::Repeats, part.marked > 0, part.kind != Part::Kind::Stretch, part.calls};
  }

  static size_t boxesAddedBy(const Part& part) {
    if (part.isGroup()) return part.children.size() - 1;
    size_t boxes = 0;
    for (const Part& graph : part.children) boxes += std::max<size_t>(graph.children.size(), 1);
    return boxes;
  }

  bool isWorthOpening(const Part& part) const {
    if (part.kind == Part::Kind::Repeats) return part.copies <= kMostCopiesShown;
    if (!limits_.isOverview) return true;
    // The inside of a small part would distract beside a larger one that is closed.
    const size_t fewestCalls = part.kind == Part::Kind::Stretch ? 2 * largestClosed_ : largestClosed_;
    if (part.calls < fewestCalls && part.marked == 0) return false;
    if (part.kind != Part::Kind::Module) return true;
    // A module's name says more than arbitrary stretches of it do, unless it is much of the model.
    const bool isCutUp = std::ranges::count(part.children, Part::Kind::Stretch, &Part::kind) > 0;
    return !isCutUp || 3 * part.calls > root_.calls;
  }

  void open(Part& part) {
    boxes_ += boxesAddedBy(part);
    show(part);
  }

  void show(Part& part) {
    part.isOpen = true;
    for (Part& child : part.children) {
      if (!mayOpen(child, limits_)) continue;
      if (part.kind == Part::Kind::Call) {
        show(child);
      } else {
        candidates_.emplace(priorityOf(child), &child);
      }
    }
  }

  Part& root_;
  const OpeningLimits& limits_;
  size_t boxes_ = 1;
  size_t largestClosed_ = 0;                                   // The calls of the largest module that was passed over.
  std::multimap<Priority, Part*, std::greater<>> candidates_;  // Equals stay in running order.
};

}  // namespace

void unfold(Part& root, const ViewOptions& options, Detail detail) {
  const OpeningLimits limits = limitsFor(options, detail);
  if (boxesWhenAllOpen(root, limits) <= limits.boxesIfWhole) {
    openAll(root, limits);
    root.isOpen = true;  // Even if it is empty.
    return;
  }
  groupSiblings(root);
  GreedyOpener(root, limits).run();
}

}  // namespace graphmatch::dot
