#include "outputs.h"

#include <algorithm>
#include <deque>

#include "gm/failure.h"
#include "graphmatch/ir/editor.h"
#include "graphmatch/run/run.h"

namespace gm::python {
namespace {

using graphmatch::Argument;
using graphmatch::Term;
using graphmatch::Value;

bool isWait(const Argument& output) { return output.passing == graphmatch::Passing::After; }

/// Puts new values in the places of the old ones, for as long as there are any.
class Refill {
 public:
  explicit Refill(std::span<Value* const> values) : rest_(values) {}

  std::span<Value* const> rest() const { return rest_; }

  /// Absent for a value that has no successor.
  std::optional<Term> of(const Term& old) {
    if (old.asValue()) return next(old);
    if (!old.is(Term::Kind::List)) return old;
    std::vector<Term>& items = lists_.emplace_back();
    for (const Term& item : old.items()) {
      if (const std::optional<Term> refilled = of(item)) items.push_back(*refilled);
    }
    return Term::list(items, old.listKind());
  }

 private:
  /// The file's spelling stays with the place, and so does the key under which a caller finds it.
  std::optional<Term> next(const Term& old) {
    if (rest_.empty()) return std::nullopt;
    Value* value = rest_.front();
    rest_ = rest_.subspan(1);
    return Term::value(value).withWire(value->type().kind == old.asValue()->type().kind ? old.wire() : 0);
  }

  std::span<Value* const> rest_;
  std::deque<std::vector<Term>> lists_;
};

}  // namespace

std::vector<Value*> resultsOf(const graphmatch::Graph& graph) {
  std::vector<Value*> results;
  for (const Argument& output : graph.returnNode()->arguments()) {
    graphmatch::forEachLeaf(output.term, [&](const Term& leaf) {
      if (leaf.asValue() && isReturnedToCaller(output, graph)) results.push_back(leaf.asValue());
    });
  }
  return results;
}

void setResults(graphmatch::Graph& graph, const std::vector<Value*>& values) {
  Refill refill(values);
  std::vector<Argument> outputs;
  for (const Argument& output : graph.returnNode()->arguments()) {
    const std::optional<Term> term = isReturnedToCaller(output, graph) ? refill.of(output.term) : output.term;
    if (term) outputs.push_back({output.name, output.passing, *term});
  }
  for (Value* added : refill.rest()) outputs.insert(std::ranges::find_if(outputs, isWait), Argument::positional(added));
  orFail(graphmatch::Editor(graph).setArguments(graph.returnNode(), outputs));
}

}  // namespace gm::python
