#include "support/graphs.h"

#include <stdexcept>

#include "analysis/nesting.h"
#include "base/text.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

std::string withoutTypes(std::string_view statement) {
  const size_t end = statement.starts_with('%') ? statement.find(" = ") : 0;
  std::string text;
  bool inType = false;
  for (size_t at = 0; at < end; ++at) {
    inType = statement[at] == ':' || (inType && !statement.substr(at).starts_with(", %"));
    if (!inType) text += statement[at];
  }
  return text.append(statement.substr(end));
}

}  // namespace

std::unique_ptr<Model> modelOf(std::string_view text) {
  std::unique_ptr<Model> model = must(readTextModel(text, "model.txt"));
  propagateConstants(*model);
  model->markUnedited();
  return model;
}

std::vector<Rule> rulesOf(std::string_view text) { return must(parseRules(text, "rules.txt")); }

std::string bodyOf(const Graph& graph) {
  const std::string text = toText(graph);
  std::vector<std::string> statements;
  for (const std::string_view line : split(std::string_view(text).substr(text.find("):\n") + 3), '\n')) {
    if (line.empty()) break;
    statements.push_back(withoutTypes(trim(line.substr(0, line.find("  # ")))));
  }
  return join(statements, "; ");
}

RewriteReport applyVerified(Model& model, const std::vector<Rule>& rules, RewriteOptions options) {
  const auto verify = [&] {
    if (const absl::Status status = model.verify(); !status.ok()) throw std::runtime_error(errorOf(status));
  };
  options.onRewrite = [&](auto /*removed*/, auto /*added*/) { verify(); };
  RewriteReport report = must(applyRules(model, rules, options));
  verify();
  return report;
}

std::string rewritten(std::string_view model, const std::vector<Rule>& rules) {
  const std::unique_ptr<Model> loaded = modelOf(model);
  applyVerified(*loaded, rules);
  return bodyOf(loaded->graph());
}

std::string rewritten(std::string_view model, std::string_view rules) { return rewritten(model, rulesOf(rules)); }

std::string explained(std::string_view model, const std::vector<Rule>& rules) {
  const RewriteReport report = applyVerified(*modelOf(model), rules, {.explain = true});
  return join(report.nearMisses, "\n", [](const NearMiss& miss) { return miss.toString(); });
}

std::string explained(std::string_view model, std::string_view rules) { return explained(model, rulesOf(rules)); }

std::string matched(std::string_view model, std::string_view rules, const MatchOptions& options) {
  const std::unique_ptr<Model> loaded = modelOf(model);
  return join(must(findMatches(*loaded, rulesOf(rules), options)).matches, "; ", [](const AnchorGraph& match) {
    return join(match.nodes(), " ", [](const Node* node) { return node->label(); });
  });
}

}  // namespace graphmatch
