#pragma once

#include <forward_list>
#include <span>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "graphmatch/ir/tensor.h"
#include "graphmatch/ir/term.h"

namespace graphmatch {

/// Owns what computed Terms point to.
class Scratch {
 public:
  std::string_view text(std::string_view text) { return arena_.copy(text); }
  Term tensor(Tensor tensor) { return Term::tensor(tensors_.emplace_front(std::move(tensor))); }
  Term list(std::span<const Term> items, Term::ListKind kind = Term::ListKind::Plain) {
    return Term::list(arena_.copy(items), kind);
  }

  /// Invalidates everything handed out so far.
  void clear() {
    arena_.clear();
    tensors_.clear();
  }

 private:
  Arena arena_;
  std::forward_list<Tensor> tensors_;  // Unlike a deque, it allocates nothing while empty.
};

}  // namespace graphmatch
