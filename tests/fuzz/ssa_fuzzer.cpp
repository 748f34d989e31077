#include "analysis/nesting.h"
#include "fuzz/brief_runs.h"
#include "fuzz/entry.h"
#include "fuzz/text_checks.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"

namespace graphmatch {
namespace {

// They fit many models, so that the analyses meet whatever odd call was parsed.
constexpr std::string_view kProbingRules = R"(
rule fold
graph(%x): return (AnyType@f(%x, $k, ...rest))
replace: return (@f(%x, $k * 2, ...rest))

rule rebuild
graph(%x): return (AnyType@f(AnyType@g(%x, ...inner), ...outer))
replace: return (@f(@g(%x, ...inner), ...outer))

rule merge
graph(%x): return (AnyType(%x), AnyType(%x))
)";

void checkSsa(std::string_view text) {
  static const std::vector<Rule> kRules = parseRules(kProbingRules).value();
  const auto model = readTextModel(text, "fuzz");
  if (!model.ok()) return;
  propagateConstants(**model);
  checkPrintsBack(**model);
  applyRules(**model, kRules, {.maxRounds = 2, .maxSteps = kFuzzSteps, .explain = true}).IgnoreError();
  checkPrintsBack(**model);
}

}  // namespace

void checkInput(std::string_view input) { checkSsa(input); }

}  // namespace graphmatch
