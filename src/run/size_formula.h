#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <absl/functional/function_ref.h>

namespace graphmatch {

/// The value of a symbol, if it has one.
using SymbolLookup = absl::FunctionRef<std::optional<int64_t>(std::string_view symbol)>;

/// The number that a symbolic size such as `(s0 + 1)//2` stands for. Nothing if a symbol has no value, or if the text
/// is no such formula or divides by zero. Throws Failure if it overflows.
std::optional<int64_t> evaluateFormula(std::string_view text, SymbolLookup valueOf);

/// Whether `text` computes a size from other symbols, rather than being the name of one.
bool isFormula(std::string_view text);

}  // namespace graphmatch
