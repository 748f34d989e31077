#include "analysis/cycles.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace graphmatch {
namespace {

/// Tarjan's algorithm.
class ComponentFinder {
 public:
  explicit ComponentFinder(const Successors& successors)
      : successors_(successors), arrivals_(successors.size(), kUnset), components_(successors.size(), kUnset) {}

  std::vector<size_t> find() && {
    for (size_t root = 0; root < successors_.size(); ++root) {
      if (arrivals_[root] == kUnset) enter(root);
      while (!path_.empty()) advance();
    }
    return std::move(components_);
  }

 private:
  static constexpr size_t kUnset = SIZE_MAX;

  struct Visit {
    size_t vertex;
    size_t earliestReached;  // The earliest arrival among the open vertices that it is known to reach.
    size_t nextEdge = 0;
  };

  void enter(size_t vertex) {
    arrivals_[vertex] = arrivalCount_;
    path_.push_back({vertex, arrivalCount_});
    open_.push_back(vertex);
    ++arrivalCount_;
  }

  void advance() {
    Visit& visit = path_.back();
    if (visit.nextEdge == successors_[visit.vertex].size()) return leave();
    const size_t next = successors_[visit.vertex][visit.nextEdge];
    ++visit.nextEdge;
    if (arrivals_[next] == kUnset) {
      enter(next);
    } else if (components_[next] == kUnset) {
      visit.earliestReached = std::min(visit.earliestReached, arrivals_[next]);
    }
  }

  void leave() {
    const Visit visit = path_.back();
    path_.pop_back();
    if (visit.earliestReached < arrivals_[visit.vertex]) {
      path_.back().earliestReached = std::min(path_.back().earliestReached, visit.earliestReached);
      return;
    }
    // Nothing leads back past this vertex, so it is one component with all that was opened after it.
    while (components_[visit.vertex] == kUnset) {
      components_[open_.back()] = componentCount_;
      open_.pop_back();
    }
    ++componentCount_;
  }

  const Successors& successors_;
  std::vector<size_t> arrivals_;  // For each vertex, how many were entered before it.
  std::vector<size_t> components_;
  std::vector<Visit> path_;
  std::vector<size_t> open_;  // Entered, and without a component yet.
  size_t arrivalCount_ = 0;
  size_t componentCount_ = 0;
};

}  // namespace

std::vector<size_t> componentsOf(const Successors& successors) { return ComponentFinder(successors).find(); }

}  // namespace graphmatch
