#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "pattern/evaluator.h"

namespace graphmatch {

/// An argument as a replacement gives it.
struct GivenArgument {
  std::string_view name;  ///< Empty for a positional one.
  Term term;
  std::string_view hint;  ///< What to call a weight that is made from it.

  // For an argument that `...` carries over from a matched call.
  const Argument* original = nullptr;  ///< Null if that call left it out.
  bool carried = false;
  bool wasDefault = false;

  std::string_view spelling;  ///< The rule's variable for it, such as `$eps`, if it is one.
};

/// A call in the form that the model's format stores. A Tensor term among the inputs is still to become a weight.
struct ResolvedCall {
  std::string op;
  const Signature* signature = nullptr;  ///< Null for a custom operator that nobody declared.
  std::vector<Argument> arguments;
  std::vector<std::string_view> weightHints;  ///< Per argument; empty for an attribute.
};

/// Picks the overload of `op` that takes `given` and that the model's version has, and converts each
/// argument to its parameter's type. An error says what the model lacks, or what does not fit.
absl::StatusOr<ResolvedCall> resolveCall(std::string_view op, std::span<const GivenArgument> given,
                                         Evaluator& evaluator);

}  // namespace graphmatch
