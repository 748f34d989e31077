#pragma once

#include <deque>
#include <string>
#include <vector>

#include "held_model.h"
#include "interpreter.h"

// Arguments as Python objects. What Python has no type for is a tuple that starts with a tag, such as
// `("value", handle)`. graphmatch/_graph.py is the other side.
namespace gm::python {

nb::object objectOf(const graphmatch::Term& term, const Access& access);

template <typename Items>
nb::list handlesOf(const Items& items, const Access& access) {
  nb::list handles;
  for (const auto* item : items) handles.append(access.handleOf(item));
  return handles;
}

/// Makes terms of objects, and owns what they point to.
class TermMaker {
 public:
  explicit TermMaker(const Access& access) : access_(access) {}

  graphmatch::Term termOf(nb::handle object, int depth = 0);
  std::string_view textOf(nb::handle text) { return texts_.emplace_back(fromStr(text)); }

 private:
  graphmatch::Term taggedTermOf(const nb::tuple& tagged, int depth);
  graphmatch::Term listOf(nb::handle items, graphmatch::Term::ListKind kind, int depth);

  const Access& access_;
  std::deque<std::string> texts_;
  std::deque<graphmatch::Tensor> tensors_;
  std::deque<std::vector<graphmatch::Term>> lists_;
};

}  // namespace gm::python
