#include "views/dot/grouping.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include <absl/container/flat_hash_map.h>

namespace graphmatch::dot {
namespace {

using Parts = std::vector<Part>;

constexpr size_t kMostChildren = 20;
constexpr size_t kFewestInGroup = 4;
constexpr size_t kMostStretches = 12;
constexpr size_t kFewestCopies = 3;
constexpr size_t kPeriodsTried = 16;
constexpr size_t kLongestPeriod = 1024;

/// Moves `members` into a new group.
Part groupOf(Part::Kind kind, std::span<Part> members) {
  Part group = {.kind = kind};
  std::ranges::move(members, std::back_inserter(group.children));
  addUpChildren(group);
  return group;
}

/// Moves `members` to the end of `parts`: as one Stretch, unless they are too few for that to pay.
void appendTogether(Parts& parts, std::span<Part> members) {
  if (members.size() >= kFewestInGroup) return parts.push_back(groupOf(Part::Kind::Stretch, members));
  std::ranges::move(members, std::back_inserter(parts));
}

/// Siblings that are `copies` times the same `period` parts.
struct Run {
  size_t period = 1;
  size_t copies = 1;

  size_t size() const { return period * copies; }
};

/// Finds the layers of a model by their operators alone, so it needs no modules.
class RunFinder {
 public:
  explicit RunFinder(const Parts& parts) : nextAlike_(parts.size(), parts.size()) {
    absl::flat_hash_map<size_t, size_t> lastSeen;
    for (size_t i = 0; i < parts.size(); ++i) {
      fingerprints_.push_back(parts[i].fingerprint);
      const auto [last, isFirst] = lastSeen.try_emplace(parts[i].fingerprint, i);
      if (isFirst) continue;
      nextAlike_[last->second] = i;
      last->second = i;
    }
  }

  /// The longest run from `start` on; one copy of one part if there is none.
  Run at(size_t start) const {
    Run best;
    size_t second = nextAlike_[start];  // Where the second copy would start.
    for (size_t tried = 0; tried < kPeriodsTried && second < nextAlike_.size(); ++tried) {
      const size_t period = second - start;
      if (period > kLongestPeriod) break;
      const Run run = {.period = period, .copies = 1 + commonLength(start, second) / period};
      if (run.copies >= kFewestCopies && run.size() > best.size()) best = run;
      second = nextAlike_[second];
    }
    return best;
  }

 private:
  size_t commonLength(size_t first, size_t second) const {
    size_t length = 0;
    while (second + length < fingerprints_.size() && fingerprints_[first + length] == fingerprints_[second + length])
      ++length;
    return length;
  }

  std::vector<size_t> fingerprints_;
  std::vector<size_t> nextAlike_;
};

/// Keeps the first copy of each run, and puts the others into one part after it.
Parts withRepeatsFolded(Parts parts) {
  const RunFinder runs(parts);
  Parts folded;
  for (size_t start = 0; start < parts.size();) {
    const Run run = runs.at(start);
    const std::span<Part> members = std::span(parts).subspan(start, run.size());
    const std::span<Part> first = members.first(run.period);
    const std::span<Part> others = members.subspan(run.period);
    start += run.size();

    const bool hasGroups = std::ranges::any_of(first, &Part::isGroup);
    if (others.empty() || (others.size() < kMostChildren && !hasGroups)) {
      std::ranges::move(members, std::back_inserter(folded));
      continue;
    }
    appendTogether(folded, first);
    folded.push_back(groupOf(Part::Kind::Repeats, others));
    folded.back().copies = run.copies - 1;
  }
  return folded;
}

/// Makes one Stretch of each series of neighbours that are all of `kind`, unless it is all of `parts`.
Parts withSeriesFolded(Parts parts, Part::Kind kind) {
  const auto isOfKind = [kind](const Part& part) { return part.kind == kind; };
  if (std::ranges::all_of(parts, isOfKind)) return parts;
  Parts folded;
  for (auto start = parts.begin(); start != parts.end();) {
    const auto end = isOfKind(*start) ? std::find_if_not(start, parts.end(), isOfKind) : std::next(start);
    appendTogether(folded, {start, end});
    start = end;
  }
  return folded;
}

/// Cuts `parts` into a few Stretches of about equal length.
Parts cutEvenly(Parts parts) {
  const size_t count = std::min(kMostStretches, parts.size() / (2 * kFewestInGroup));
  Parts stretches;
  for (size_t i = 0; i < count; ++i) {
    const size_t start = parts.size() * i / count;
    const size_t end = parts.size() * (i + 1) / count;
    appendTogether(stretches, std::span(parts).subspan(start, end - start));
  }
  return stretches;
}

/// Takes out the parts of `kind`, keeping the order.
Parts takeAll(Parts& parts, Part::Kind kind) {
  const auto taken =
      std::stable_partition(parts.begin(), parts.end(), [kind](const Part& part) { return part.kind != kind; });
  Parts result(std::make_move_iterator(taken), std::make_move_iterator(parts.end()));
  parts.erase(taken, parts.end());
  return result;
}

/// Leaves at most `kMostChildren`, here and in the Stretches below.
Parts shortened(Parts parts) {
  // Loose calls go first, since the modules between them say more.
  if (parts.size() > kMostChildren) parts = withSeriesFolded(std::move(parts), Part::Kind::Call);
  if (parts.size() > kMostChildren) parts = cutEvenly(std::move(parts));
  for (Part& part : parts) {
    if (part.kind == Part::Kind::Stretch) part.children = shortened(std::move(part.children));
  }
  return parts;
}

}  // namespace

void groupSiblings(Part& part) {
  for (Part& child : part.children) groupSiblings(child);
  if (part.kind == Part::Kind::Call || part.children.empty()) return;

  Parts inputs = takeAll(part.children, Part::Kind::Input);
  Parts outputs = takeAll(part.children, Part::Kind::Output);
  Parts functions = takeAll(part.children, Part::Kind::Graph);
  Parts body = shortened(withRepeatsFolded(std::move(part.children)));
  functions = shortened(std::move(functions));

  part.children.clear();
  appendTogether(part.children, inputs);
  std::ranges::move(body, std::back_inserter(part.children));
  appendTogether(part.children, outputs);
  std::ranges::move(functions, std::back_inserter(part.children));
}

}  // namespace graphmatch::dot
