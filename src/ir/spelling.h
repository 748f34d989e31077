#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "graphmatch/ir/term.h"

// How SSA text, rules and messages spell the pieces of the IR.
namespace graphmatch {

/// The name of a dtype in NumPy's style: `float32`.
std::string_view longNameOf(DType dtype);

/// `text` in double quotes, with quotes, backslashes, control characters and malformed UTF-8 escaped.
std::string stringLiteral(std::string_view text);

/// Whether `name` is all letters, digits and underscores.
bool isPlainValueName(std::string_view name);

/// `%name`, or `%"name"` unless it is plain.
std::string valueReference(std::string_view name);

/// A term on one line: `%x`, `[1, 2]`, `true`, `"tanh"`, `f32`. Tensors and graphs are only hinted at.
std::string spell(const Term& term);

/// The same, where `spellReferent` spells each value, tensor and graph.
std::string spell(const Term& term, const std::function<std::string(const Term&)>& spellReferent);

}  // namespace graphmatch
