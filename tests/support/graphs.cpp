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

std::string program(std::string_view dialect, std::string_view inputs, std::string_view body) {
  return cat("dialect ", dialect, "\ngraph(", inputs, "):\n", join(split(body, ';'), "\n"), '\n');
}

std::string ruleText(std::string_view pattern, std::string_view replacement, std::string_view inputs) {
  return cat("graph(", inputs, "):\n return (", pattern, ")\nreplace:\n return (", replacement, ")\n");
}

std::string with(std::string text, std::string_view from, std::string_view to) {
  const size_t at = text.find(from);
  if (at == std::string::npos) throw std::runtime_error(cat("there is no '", from, "' in ", text));
  text.replace(at, from.size(), to);
  return text;
}

std::unique_ptr<Model> modelOf(std::string_view text) {
  std::unique_ptr<Model> model = must(readTextModel(text, "model.txt"));
  propagateConstants(*model);
  model->markUnedited();
  return model;
}

std::vector<Rule> rulesOf(std::string_view text) { return must(parseRules(text, "rules.txt")); }

std::vector<Rule> ruleOf(std::string_view pattern, std::string_view replacement) {
  return rulesOf(ruleText(pattern, replacement));
}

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

std::string explanationOf(const std::vector<NearMiss>& misses) {
  return join(misses, "\n", [](const NearMiss& miss) { return miss.toString(); });
}

std::string explained(std::string_view model, const std::vector<Rule>& rules) {
  return explanationOf(applyVerified(*modelOf(model), rules, {.explain = true}).nearMisses);
}

std::string explained(std::string_view model, std::string_view rules) { return explained(model, rulesOf(rules)); }

std::string matched(std::string_view model, std::string_view rules, const MatchOptions& options) {
  const std::unique_ptr<Model> loaded = modelOf(model);
  return join(must(findMatches(*loaded, rulesOf(rules), options)).matches, "; ", [](const AnchorGraph& match) {
    return join(match.nodes(), " ", [](const Node* node) { return node->label(); });
  });
}

}  // namespace graphmatch
