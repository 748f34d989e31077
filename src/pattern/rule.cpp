#include "graphmatch/pattern/rule.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/status.h"
#include "graphmatch/base/limits.h"
#include "pattern/graph_lowering.h"
#include "pattern/rule_data.h"

namespace graphmatch {

bool appliesTo(const RuleData& rule, const Model& model) {
  return !rule.dialect || rule.dialect == model.info().dialect;
}

void declareOperators(const std::vector<Rule>& rules, Operators& operators) {
  const RuleFile* declared = nullptr;
  for (const Rule& rule : rules) {
    if (rule.data().file.get() == declared) continue;
    declared = rule.data().file.get();
    for (const Signature& signature : declared->declarations) operators.declare(signature);
  }
}

absl::StatusOr<Rule> Rule::fromGraph(const Graph& graph, std::string name) {
  if (graphsWithin(graph).size() > 1) return invalid(name, ": a pattern cannot have nested graphs");
  if (graph.size() > limits::kPatternCalls)
    return overLimit(name, ": a pattern has more than ", limits::kPatternCalls, " calls");
  for (const Value* output : graph.outputs()) {
    if (output->role() != Role::Result)
      return invalid(name, ": a pattern cannot return its input ", quote(output->name()));
  }
  GM_RETURN_IF_ERROR(within(name, graph.verify()));
  const auto file = std::make_shared<RuleFile>();
  const auto data = std::make_shared<RuleData>(RuleData{.name = std::move(name), .file = file});
  const std::vector<int> tops = addGraph(data->pattern, graph, {}, file->literals);
  if (const auto fault = data->pattern.findSinks(tops)) {
    return invalid(data->name, ": ", fault->message);
  }
  return Rule(data);
}

const std::string& Rule::name() const { return data_->name; }
std::optional<Dialect> Rule::dialect() const { return data_->dialect; }
bool Rule::isBare() const { return !data_->replacement; }

std::string Rule::operatorName() const { return operatorNameOf(*data_); }

std::string operatorNameOf(const RuleData& rule) {
  std::string op = rule.name;
  if (checkOperatorName(op).ok()) return op;
  std::replace_if(
      op.begin(), op.end(), [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return op.empty() ? "merged" : op;
}

}  // namespace graphmatch
