#include <array>

#include "analysis/nesting.h"
#include "fuzz/brief_runs.h"
#include "fuzz/entry.h"
#include "fuzz/text_checks.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"

namespace graphmatch {
namespace {

constexpr std::array<std::string_view, 2> kSmallModels = {
    R"(dialect aten(torch=213)
       graph(%x: f32[2, 2], %p: bool, const %w: f32[2, 2] = [1, 2, 3, 4]):
           %a: f32[2, 2] = aten.mul.Tensor(%x, %w)
           %b: f32[2, 2] = aten.add.Tensor(%a, 1)
           %c: f32[2, 2] = aten.relu_.default(%b)
           %t: f32[2, 2] = aten.t.default(%x)
           %d, %i = aten.max.dim(%c, -1)
           %y = higher_order.cond(%p, @yes, @no, [%t, %w])
           return (%d, %y)
       subgraph yes(%x, %w): return (aten.mul.Tensor(%x, %w))
       subgraph no(%x, %w): return (aten.relu.default(%x)))",
    R"(dialect onnx(17)
       graph(%x: f32["n", 1, 2, 2], const %w: f32[1, 1, 1, 1] = [2]):
           %c: f32["n", 1, 2, 2] = Conv(%x, %w, group=1)
           %r = Relu(%c)
           %y = Add(%r, %x)
           return (%y, Mul(%x, %w)))",
};

/// Whatever the rules do or fail to do, each model stays sound.
void checkRules(std::string_view text) {
  const absl::StatusOr<std::vector<Rule>> rules = parseRules(text);
  if (!rules.ok()) return;
  for (const std::string_view small : kSmallModels) {
    const std::unique_ptr<Model> model = readTextModel(small, "small").value();
    propagateConstants(*model);
    findMatches(*model, *rules, {.explain = true, .maxSteps = kFuzzSteps}).IgnoreError();
    applyRules(*model, *rules, {.maxRounds = 3, .maxSteps = kFuzzSteps, .explain = true}).IgnoreError();
    checkPrintsBack(*model);
  }
}

void checkSupported(std::string_view text) {
  const absl::StatusOr<std::vector<Rule>> supported = parseSupported(text);
  if (!supported.ok()) return;
  for (const std::string_view small : kSmallModels) {
    const std::unique_ptr<Model> model = readTextModel(small, "small").value();
    findMatches(*model, *supported, {.maxSteps = kFuzzSteps}).IgnoreError();
  }
}

}  // namespace

void checkInput(std::string_view input) {
  checkRules(input);
  checkSupported(input);
}

}  // namespace graphmatch
