#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// How Protobuf text spells numbers and strings.
namespace graphmatch::prototext {

/// The value that all of `word` spells, if it is in range. An integer may be decimal, hexadecimal or octal. A real may
/// also be `1.5f`, `inf` or `nan`, and is infinite or 0 beyond the range of a double. A flag may be `t`, `True` or `1`.
std::optional<int64_t> parseInteger(std::string_view word);
std::optional<uint64_t> parseUnsigned(std::string_view word);
std::optional<double> parseReal(std::string_view word);
std::optional<bool> parseFlag(std::string_view word);

/// Whether `word` can name a field or an enumerator.
bool isIdentifier(std::string_view word);

/// The bytes of the adjacent, closed strings `pieces`, which lie within `file`. It fails for a bad escape.
std::string decodeStrings(std::string_view file, std::string_view pieces);

/// `bytes` in double quotes, in printable ASCII.
std::string spellString(std::string_view bytes);

/// The shortest text that reads back as `number` in a field of that precision.
std::string spellDouble(double number);
std::string spellFloat(float number);

}  // namespace graphmatch::prototext
