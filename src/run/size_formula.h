#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "graphmatch/ir/type.h"

namespace graphmatch {

/// The value of a symbol, if it has one.
using SymbolLookup = absl::FunctionRef<std::optional<int64_t>(std::string_view symbol)>;

/// The number that a symbolic size such as `(s0 + 1)//2` stands for. Nothing if a symbol has no value, or if the text
/// is no such formula or divides by zero. Throws Failure if it overflows.
std::optional<int64_t> evaluateFormula(std::string_view text, SymbolLookup valueOf);

/// Whether `text` computes a size from other symbols, rather than being the name of one.
bool isFormula(std::string_view text);

/// The symbols that `size` depends on: none if it is not symbolic, and itself if it is no formula.
std::set<std::string> symbolsIn(const Dim& size);

}  // namespace graphmatch
