#include "graphmatch/rules/builtin.h"

#include <algorithm>
#include <array>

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

constexpr std::array<RuleSet, 11> kRuleSets = {{
    {{"cleanup", "Removes eval dropout, idle casts and copies, and assertions that the types prove"},
     "cleanup idle_casts"},
    {{"fold_batch_norm", "Folds batch normalisation into convolutions and linear layers"}, "fold_batch_norm"},
    {{"rms_norm", "Fuses RMS normalisation"}, "idle_casts norm_forms rms_norm"},
    {{"layer_norm", "Fuses layer normalisation"}, "idle_casts norm_forms layer_norm"},
    {{"gelu", "Fuses the erf and tanh forms of GELU"}, "gelu_forms gelu"},
    {{"silu", "Fuses x * sigmoid(x)"}, "silu"},
    {{"hardswish", "Fuses x * relu6(x + 3) / 6"}, "hardswish"},
    {{"attention", "Fuses scaled dot-product attention"}, "idle_casts attention"},
    {{"all", "All of the above, in a working order"},
     "cleanup idle_casts fold_batch_norm norm_forms layer_norm rms_norm gelu_forms gelu silu hardswish attention"},
    {{"onnxruntime", "Uses FusedConv, Gelu and FastGelu of ONNX Runtime's com.microsoft domain"},
     "gelu_forms onnxruntime"},
    {{"tnn", "Moves ReLU and ReLU6 into the Convolution before them, in a .tnnproto"}, "tnn"},
}};

std::string_view textOfFile(std::string_view name) {
  const std::span<const EmbeddedFile> files = ruleFiles();
  const auto file =
      std::find_if(files.begin(), files.end(), [&](const EmbeddedFile& each) { return each.name == name; });
  GM_CHECK(file != files.end());
  return file->text;
}

}  // namespace

std::vector<BuiltinRuleSet> builtinRuleSets() {
  std::vector<BuiltinRuleSet> sets(kRuleSets.size());
  std::transform(kRuleSets.begin(), kRuleSets.end(), sets.begin(), [](const RuleSet& set) { return set.about; });
  return sets;
}

absl::StatusOr<std::string> builtinRuleText(std::string_view name) {
  std::vector<std::string_view> names;
  for (const RuleSet& set : kRuleSets) {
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
