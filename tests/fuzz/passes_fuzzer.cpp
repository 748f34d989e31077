#include <array>
#include <vector>

#include "base/status.h"
#include "fuzz/any_model.h"
#include "fuzz/brief_runs.h"
#include "fuzz/entry.h"
#include "graphmatch/backend/backend.h"
#include "graphmatch/diff/diff.h"
#include "graphmatch/rules/builtin.h"
#include "graphmatch/simplify/simplify.h"
#include "graphmatch/subgraph/region.h"
#include "graphmatch/text/parser.h"

namespace graphmatch {
namespace {

void simplifyPlainly(Model& model) { simplifyBriefly(model, /*inlines=*/false); }

void simplifyWithEverything(Model& model) {
  freezeWeights(model);
  raiseOpset(model, 23).IgnoreError();
  simplifyBriefly(model, /*inlines=*/true);
}

void fuseAndLower(Model& model) {
  static const std::array kPhases = {builtinRules("all").value(), builtinRules("qdq").value(),
                                     builtinRules("parallel_linear").value(), builtinRules("lower").value()};
  const RewriteOptions options{.maxSteps = kFuzzSteps, .verify = TrialOptions{.limits = kFuzzRunLimits}};
  for (const std::vector<Rule>& rules : kPhases) applyRules(model, rules, options).IgnoreError();
}

void partitionUnaryCalls(Model& model) {
  static const std::vector<Rule> kSupported = parseSupported("graph(%x): return (AnyType(%x))").value();
  if (const absl::StatusOr<Parts> parts = Parts::of(model, kSupported); parts.ok() && !parts->parts().empty()) {
    parts->model(0).IgnoreError();
  }
  partition(model, kSupported).IgnoreError();
}

void cutAtLastCall(Model& model) {
  const Node* last = model.graph().lastNode();
  if (last) extractRegion(model, {.ends = {std::string(last->label())}}).IgnoreError();
}

/// Whatever a pass does or fails to do, the model stays sound, and what is written of it opens again.
void checkPass(const Model& original, void (*pass)(Model&)) {
  const std::unique_ptr<Model> model = original.clone();
  pass(*model);
  GM_CHECK(model->verify().ok());
  compareModels(original, *model).IgnoreError();
  const absl::StatusOr<std::string> saved = saveToString(*model, model->info().format);
  if (saved.ok()) GM_CHECK(loadModel(Bytes(*saved), kNowhere).ok());
}

}  // namespace

void checkInput(std::string_view input) {
  const std::unique_ptr<Model> model = anyModelIn(input);
  if (!model) return;
  for (const auto pass : {simplifyPlainly, simplifyWithEverything, fuseAndLower, partitionUnaryCalls, cutAtLastCall}) {
    checkPass(*model, pass);
  }
}

}  // namespace graphmatch
