#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "match/literals.h"
#include "match/sink_search.h"

namespace graphmatch {

/// One thing that must hold for a pattern to fit.
struct Goal {
  enum class Kind : uint8_t {
    Part,        ///< The argument `term` fits the part `index`.
    Call,        ///< `node` fits the call `index`, with all its arguments.
    Sink,        ///< Some node fits the sink `index`.
    Default,     ///< The argument `term`, which the call `index` does not mention, is at its default.
    OutOfPlace,  ///< The in-place `node` computes what the plain operator of the call `index` would.
  };

  Kind kind = Kind::Part;
  int index = 0;
  Node* node = nullptr;
  Term term;
  ArgumentSite site;  ///< Of `term`.

  /// Which way of meeting it to try: an alternative of a part, an order of operands, or one of `candidates`.
  size_t option = 0;
  SinkSearch::Candidates* candidates = nullptr;

  static Goal part(int index, const Term& term, const ArgumentSite& site) {
    return {.kind = Kind::Part, .index = index, .term = term, .site = site};
  }
  static Goal call(int index, Node& node) { return {.kind = Kind::Call, .index = index, .node = &node}; }
};

/// The stack of goals that are still to be met. A popped goal stays stored, so that an earlier stack comes back in
/// O(1).
class Agenda {
 public:
  /// A state of the stack. The default one is empty.
  struct Mark {
    size_t top = kNothing;
    size_t stored = 0;
  };

  bool empty() const { return top_ == kNothing; }

  void push(const Goal& goal) {
    entries_.emplace_back(goal, top_);
    top_ = entries_.size() - 1;
  }

  Goal pop() {
    const Entry& entry = entries_[top_];
    top_ = entry.below;
    return entry.goal;
  }

  Mark mark() const { return {top_, entries_.size()}; }

  void undoTo(Mark mark) {
    top_ = mark.top;
    entries_.erase(entries_.begin() + static_cast<ptrdiff_t>(mark.stored), entries_.end());
  }

 private:
  static constexpr size_t kNothing = SIZE_MAX;

  struct Entry {
    Entry(const Goal& goal, size_t below) : goal(goal), below(below) {}

    Goal goal;
    size_t below;
  };

  std::vector<Entry> entries_;
  size_t top_ = kNothing;
};

}  // namespace graphmatch
