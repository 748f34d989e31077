#include "match/operator_table.h"

namespace graphmatch {

OperatorTable::Fit OperatorTable::resolve(const Pattern::Call& call, Dialect dialect, std::string_view op) {
  if (call.names(dialect, op)) return Fit::Yes;
  const std::string functional = semanticsOf(dialect).names().outOfPlace(op);
  return !functional.empty() && call.excluded.empty() && call.names(dialect, functional) ? Fit::InPlace : Fit::No;
}

OperatorTable::Fit OperatorTable::resolveAndNote(int call, uint32_t opId) {
  std::vector<Fit>& row = rows_[call];
  if (opId >= row.size()) row.resize(model_.opIdLimit());
  row[opId] = resolve(pattern_.calls[call], model_.info().dialect, model_.opName(opId));
  return row[opId];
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
