#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <absl/status/statusor.h>

#include "graphmatch/ir/term.h"

namespace graphmatch {

class Evaluator;

/// A function that expressions can call.
struct BuiltinFunction {
  static constexpr size_t kAnyNumber = SIZE_MAX;

  std::string_view name;
  size_t fewestArguments;
  size_t mostArguments;

  /// Null for `if` and `like`, which are syntax. It may also throw Failure.
  absl::StatusOr<Term> (*apply)(Evaluator&, std::span<const Term>);

  /// Whether, in its first argument, comparisons and logic go element by element.
  bool reduces = false;
};

using BuiltinFunctions = std::span<const BuiltinFunction>;

/// Those about types and arguments, and those that arrange lists and constants. Their names are keywords.
BuiltinFunctions questionFunctions();
BuiltinFunctions tensorFunctions();

/// Those that compute numbers. Like the `namingFunctions`, they are unreserved: a name may also be that of a model's
/// operator, so the parser reads a call, and its place and its arguments decide.
BuiltinFunctions numericFunctions();

/// Null if there is none.
const BuiltinFunction* findKeywordFunction(std::string_view name);
const BuiltinFunction* findUnreservedFunction(std::string_view name);
const BuiltinFunction* findFunction(std::string_view name);

/// The position among `size` that `index` means, which may count from the end.
absl::StatusOr<size_t> indexInto(Evaluator& evaluator, const Term& index, size_t size);

}  // namespace graphmatch
