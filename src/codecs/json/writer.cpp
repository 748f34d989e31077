#include "codecs/json/writer.h"

#include <array>
#include <cmath>

#include "base/encoding.h"
#include "base/text.h"

namespace graphmatch {
namespace {

constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";

constexpr std::array<bool, 256> kVerbatimInJson = [] {
  std::array<bool, 256> verbatim{};
  for (size_t c = ' '; c <= '~'; ++c) verbatim[c] = c != '"' && c != '\\';
  return verbatim;
}();

size_t verbatimPrefixLength(std::string_view text) {
  size_t length = 0;
  while (length < text.size() && kVerbatimInJson[static_cast<uint8_t>(text[length])]) ++length;
  return length;
}

/// Nearly all text is, so this does not stop early: a loop without a branch is several times quicker.
bool isAllVerbatim(std::string_view text) {
  bool all = true;
  for (const char c : text) all &= kVerbatimInJson[static_cast<uint8_t>(c)];
  return all;
}

void appendUnicodeEscape(std::string& out, char16_t unit) {
  out += "\\u";
  for (int shift = 12; shift >= 0; shift -= 4) out += "0123456789abcdef"[unit >> shift & 0xF];
}

/// Appends the first character of `text`, which is not verbatim, and returns its length.
size_t appendSpecialCharacter(std::string& out, std::string_view text, bool asciiOnly) {
  constexpr std::string_view kShortEscapes = "\"\\\b\f\n\r\t";
  if (const size_t at = kShortEscapes.find(text[0]); at != std::string_view::npos) {
    append(out, '\\', "\"\\bfnrt"[at]);
    return 1;
  }
  const size_t length = utf8SequenceLength(text);
  const std::string_view character = length == 0 ? kReplacementCharacter : text.substr(0, length);
  if (asciiOnly || length == 1) {
    for (const char16_t unit : toUtf16(character)) appendUnicodeEscape(out, unit);
  } else {
    out += character;
  }
  return length == 0 ? 1 : length;
}

}  // namespace

void appendJsonEscaped(std::string& out, std::string_view text, bool asciiOnly) {
  while (!text.empty()) {
    const size_t verbatim = verbatimPrefixLength(text);
    out += text.substr(0, verbatim);
    text.remove_prefix(verbatim);
    if (!text.empty()) text.remove_prefix(appendSpecialCharacter(out, text, asciiOnly));
  }
}

void writeJsonEscaped(Output& out, std::string_view text, bool asciiOnly) {
  if (isAllVerbatim(text)) return out.write(text);
  std::string escaped;
  appendJsonEscaped(escaped, text, asciiOnly);
  out.write(escaped);
}

std::string jsonString(std::string_view text, bool asciiOnly) {
  std::string out = "\"";
  appendJsonEscaped(out, text, asciiOnly);
  out += '"';
  return out;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  beginItem();
  writeString(name);
  out_.write(style_.spaces ? ": " : ":");
  place_ = Place::AfterKey;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  beginItem();
  writeString(text);
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (std::isnan(number)) return value("NaN");
  if (std::isinf(number)) return value(number > 0 ? "Infinity" : "-Infinity");
  return raw(formatDouble(number));
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  beginItem();
  out_.write(json);
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  beginItem();
  out_.write(bracket);
  place_ = Place::First;
  ++depth_;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  --depth_;
  if (style_.indent > 0 && place_ != Place::First) breakLine();
  out_.write(bracket);
  place_ = Place::Later;
  return *this;
}

void JsonWriter::beginItem() {
  if (place_ == Place::Later) out_.write(style_.spaces && style_.indent == 0 ? ", " : ",");
  if (place_ != Place::AfterKey && style_.indent > 0) breakLine();
  place_ = Place::Later;
}

void JsonWriter::breakLine() {
  out_.write('\n');
  for (int column = 0; column < depth_ * style_.indent; ++column) out_.write(' ');
}

void JsonWriter::writeString(std::string_view text) {
  out_.write('"');
  writeJsonEscaped(out_, text, style_.asciiOnly);
  out_.write('"');
}

}  // namespace graphmatch
