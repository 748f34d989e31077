#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"
#include "graphmatch/passes/pass.h"
#include "graphmatch/rewrite/rewrite.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// `explain` covers the passes and `rules`. `verify` covers all rules, the built-in ones too, but no pass.
struct SimplifyOptions : RewriteOptions {
  /// They join the fixed point, each time that nothing else is left to do.
  std::vector<Rule> rules;

  /// Names of passes, rules and built-in sets of rules to leave out. An unknown one is an error.
  std::vector<std::string> skip;

  /// Whether to replace the calls of functions and merged operators by their bodies.
  bool inlines = false;
};

/// Runs the passes and the built-in rule set `algebra` on every graph of `model`, until none changes it. The report
/// counts each pass as a rule. Inputs and outputs keep their names, and the sizes of outputs that turn out to be static
/// become so. After an error the model is valid, with the changes so far.
absl::StatusOr<RewriteReport> simplify(Model& model, const SimplifyOptions& options = {});

/// The passes of `simplify`, in the order in which they run; and one of them alone, as a single sweep.
std::vector<std::string_view> simplifyPassNames();
absl::StatusOr<std::shared_ptr<Pass>> simplifyPass(std::string_view name);

struct FixedSizes {
  std::map<std::string, std::vector<int64_t>, std::less<>> shapes;  ///< By the name of an input.
  std::map<std::string, int64_t, std::less<>> dims;                 ///< By a symbol among the sizes of the inputs.
};

/// Makes sizes of the inputs static, and all types follow. It fails, changing nothing, for an unknown name, and for a
/// size that contradicts a static one, another one that is given, or the range of its symbol.
absl::Status fixSizes(Model& model, const FixedSizes& sizes);

/// Converts an ONNX model of opset 7 or later, with its functions, to `opset`. It fails, changing nothing, if that is
/// lower or a node cannot be converted.
absl::Status raiseOpset(Model& model, int64_t opset);

/// Makes constants of the weights that only a caller could override, such as ONNX initializers that are also inputs.
/// Returns their number.
size_t freezeWeights(Model& model);

}  // namespace graphmatch
#pragma GCC visibility pop
