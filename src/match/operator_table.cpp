#include "match/operator_table.h"

#include <algorithm>

namespace graphmatch {

OperatorTable::Fit OperatorTable::resolve(const Pattern::Call& call, Dialect dialect, std::string_view op) {
  if (call.names(dialect, op)) return Fit::Yes;
  const std::string functional = semanticsOf(dialect).names().outOfPlace(op);
  return !functional.empty() && call.excluded.empty() && call.names(dialect, functional) ? Fit::InPlace : Fit::No;
}

bool OperatorTable::heads(const Pattern::Sink& sink, uint32_t opId) {
  return std::any_of(sink.calls.begin(), sink.calls.end(), [&](int call) { return fit(call, opId) != Fit::No; });
}

bool OperatorTable::anyAccepts(uint32_t opId) {
  if (opId >= any_.size()) any_.resize(model_.opIdLimit());
  if (any_[opId] == Fit::Unresolved) {
    any_[opId] = Fit::No;
    for (int call = 0; call < std::ssize(rows_) && any_[opId] == Fit::No; ++call) any_[opId] = fit(call, opId);
  }
  return any_[opId] != Fit::No;
}

}  // namespace graphmatch
