#include "graphmatch/rules/builtin.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/status.h"
#include "graphmatch/text/parser.h"

namespace graphmatch {

/// The .txt files of this folder.
std::span<const EmbeddedFile> ruleFiles();

namespace {

struct RuleSet {
  BuiltinRuleSet about;
  std::string_view files;  // Joined in this order.
};

std::string_view textOfFile(std::string_view name) {
  const std::span<const EmbeddedFile> files = ruleFiles();
  const auto file =
      std::find_if(files.begin(), files.end(), [&](const EmbeddedFile& each) { return each.name == name; });
  GM_CHECK(file != files.end());
  return file->text;
}

/// The lines of sets.txt.
std::vector<RuleSet> ruleSets() {
  std::vector<RuleSet> sets;
  for (const std::string_view line : split(textOfFile("sets"), '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string_view> columns = split(line, '|');
    GM_CHECK(columns.size() == 3);
    sets.push_back({{trim(columns[0]), trim(columns[1])}, trim(columns[2])});
  }
  return sets;
}

}  // namespace

std::vector<BuiltinRuleSet> builtinRuleSets() {
  std::vector<BuiltinRuleSet> sets;
  for (const RuleSet& set : ruleSets()) sets.push_back(set.about);
  return sets;
}

absl::StatusOr<std::string> builtinRuleText(std::string_view name) {
  std::vector<std::string_view> names;
  for (const RuleSet& set : ruleSets()) {
    if (set.about.name == name) return join(split(set.files, ' '), "\n", textOfFile);
    names.push_back(set.about.name);
  }
  const std::string nearest = didYouMean(name, names);
  return absl::NotFoundError(
      cat("there is no rule set ", quote(name), nearest.empty() ? cat("; there are ", join(names, ", ")) : nearest));
}

absl::StatusOr<std::vector<Rule>> builtinRules(std::string_view name) {
  GM_ASSIGN_OR_RETURN(const std::string text, builtinRuleText(name));
  return parseRules(text, cat("<", name, ">"));
}

}  // namespace graphmatch
