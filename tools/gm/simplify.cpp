#include <algorithm>
#include <map>

#include "console.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/passes/pipeline.h"
#include "rewriter.h"

namespace gm {
namespace {

using graphmatch::Model;
using Counts = std::map<std::string, size_t, std::less<>>;

Counts operatorCountsOf(const Model& model) {
  std::vector<size_t> byId(model.opIdLimit());
  for (const graphmatch::Graph* graph : model.graphs(false)) {
    for (const graphmatch::Node* node : graph->nodes()) ++byId[node->opId()];
  }
  Counts counts;
  for (uint32_t id = 0; id < byId.size(); ++id) {
    if (byId[id] > 0) counts[graphmatch::printable(model.opName(id))] = byId[id];
  }
  return counts;
}

class Simplify final : public Rewriter {
 public:
  explicit Simplify(const SimplifyOptions& options) : options_(options) {}

  absl::Status prepare(Model& model) override {
    before_ = operatorCountsOf(model);
    // An attribute that each call of a function sets can only be converted to another opset at that call.
    const bool inlinesFirst = options_.inlines && options_.opset;
    if (inlinesFirst) {
      const absl::StatusOr<bool> inlined =
          graphmatch::pipeline("inline", {*graphmatch::simplifyPass("inline"), *graphmatch::simplifyPass("dead_code")},
                               {.toFixedPoint = true, .verify = false})
              ->run(model);
      if (!inlined.ok()) return inlined.status();
    }
    return graphmatch::fixSizes(model, options_.sizes);
  }

  absl::StatusOr<graphmatch::RewriteReport> apply(Model& model, const std::vector<graphmatch::Rule>& rules,
                                                  const graphmatch::RewriteOptions& settings) const override {
    return graphmatch::simplify(model, {settings, rules, options_.skip, options_.inlines});
  }

  void summarise(const Model& model, const graphmatch::RewriteReport& /*report*/) const override {
    std::map<std::string, std::pair<size_t, size_t>> rows;
    for (const auto& [op, count] : before_) rows[op].first = count;
    for (const auto& [op, count] : operatorCountsOf(model)) rows[op].second = count;
    size_t width = std::string_view("operator").size();
    for (const auto& row : rows) width = std::max(width, row.first.size());
    const auto line = [&](std::string name, const std::string& before, const std::string& after) {
      constexpr size_t kColumn = 9;
      name.resize(width, ' ');
      note(name + std::string(kColumn - before.size(), ' ') + before + std::string(kColumn - after.size(), ' ') +
           after);
    };
    line("operator", "before", "after");
    std::pair<size_t, size_t> total;
    for (const auto& [op, counts] : rows) {
      line(op, std::to_string(counts.first), std::to_string(counts.second));
      total.first += counts.first;
      total.second += counts.second;
    }
    line("total", std::to_string(total.first), std::to_string(total.second));
  }

  bool shrinks() const override { return true; }

 private:
  const SimplifyOptions& options_;
  Counts before_;
};

}  // namespace

Exit run(const SimplifyOptions& options) {
  const LoadedRules loaded = loadAll(options);
  Simplify simplify(options);
  return runRewriter(options, loaded, simplify);
}

}  // namespace gm
