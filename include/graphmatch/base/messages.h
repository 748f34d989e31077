#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The pieces that messages for people are made of.
#pragma GCC visibility push(default)
namespace graphmatch {

/// "1 node", "2 nodes". Give `plural` where it is not the noun and an s.
std::string counted(uint64_t count, std::string_view noun, std::string_view plural = {});

/// `text` with control characters and malformed UTF-8 as `\xNN`, so that it is one harmless line on a terminal.
std::string printable(std::string_view text);

/// `printable(text)` in single quotes, cut short if it is very long. For names in messages.
std::string quote(std::string_view text);

/// "; did you mean 'x'?" for the candidate nearest to `word`, or "" if none is near.
std::string didYouMean(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace graphmatch
#pragma GCC visibility pop
