#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/signature.h"
#include "graphmatch/ir/term.h"

// The words of a .tnnproto and what they mean.
namespace graphmatch::tnn {

/// Takes the first word off `text`; empty if there is none. Quotes count as white space.
std::string_view takeWord(std::string_view& text);

std::vector<std::string_view> wordsOf(std::string_view text);

/// `text` as one word: what would end a word or a line becomes `_`.
std::string asWord(std::string_view text);

/// A number if `word` spells one, else a view of it as a string.
Term literalOf(std::string_view word);

/// The names and defaults of a layer type's tokens, in order. Empty for a type whose tokens have no names.
std::vector<const Parameter*> namedTokens(std::string_view type);

/// TNN's numbers for element types.
DType dtypeNumbered(int64_t number);
std::optional<int64_t> numberOf(DType dtype);

}  // namespace graphmatch::tnn
