#include "codecs/protowire/wire.h"

#include <algorithm>

#include <google/protobuf/io/coded_stream.h>

#include "base/malformed.h"

namespace graphmatch::protowire {
namespace {

/// A tag and its value. The two ends of a group are fields without a value.
Field takeField(std::string_view& rest) {
  const uint64_t tag = takeVarint(rest);
  if (tag < 8 || tag > UINT32_MAX) failBadMessage();
  Field field{.number = static_cast<int>(tag >> 3), .type = static_cast<WireType>(tag & 7)};
  switch (field.type) {
    case WireType::Varint: field.varint = takeVarint(rest); break;
    case WireType::Fixed64: field.payload = takeBytes(rest, 8); break;
    case WireType::Fixed32: field.payload = takeBytes(rest, 4); break;
    case WireType::Delimited: field.payload = takeBytes(rest, takeVarint(rest)); break;
    case WireType::GroupStart:
    case WireType::GroupEnd: break;
    default: failBadMessage();
  }
  return field;
}

void skipGroup(std::string_view& rest) {
  for (size_t depth = 1; depth > 0;) {
    const WireType type = takeField(rest).type;
    if (type == WireType::GroupStart) ++depth;
    if (type == WireType::GroupEnd) --depth;
  }
}

}  // namespace

uint64_t takeVarint(std::string_view& rest) {
  // Nearly every tag and length takes one byte.
  if (!rest.empty() && static_cast<uint8_t>(rest.front()) < 0x80) return static_cast<uint8_t>(takeBytes(rest, 1)[0]);
  // A CodedInputStream spans at most 2 GB, so each one reads a single number.
  constexpr size_t kLongestVarint = 10;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(rest.data()),
                                                static_cast<int>(std::min(rest.size(), kLongestVarint)));
  uint64_t number = 0;
  if (!stream.ReadVarint64(&number)) failBadMessage();
  rest.remove_prefix(static_cast<size_t>(stream.CurrentPosition()));
  return number;
}

std::string_view takeBytes(std::string_view& rest, uint64_t count) {
  if (count > rest.size()) failBadMessage();
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

void failBadMessage() { failMalformed(kBadMessage); }

std::string_view Field::bytes() const {
  if (type != WireType::Delimited) failBadMessage();
  return payload;
}

int64_t Field::integer() const {
  if (type != WireType::Varint) failBadMessage();
  return static_cast<int64_t>(varint);
}

void Field::forEachInteger(const std::function<void(int64_t)>& visit) const {
  if (type == WireType::Varint) return visit(integer());
  for (std::string_view rest = bytes(); !rest.empty();) visit(static_cast<int64_t>(takeVarint(rest)));
}

Fields& Fields::operator++() {
  const std::string_view start = rest_;
  current_ = rest_.empty() ? Field() : takeField(rest_);
  if (current_.type == WireType::GroupEnd) failBadMessage();
  if (current_.type == WireType::GroupStart) skipGroup(rest_);
  current_.whole = start.substr(0, start.size() - rest_.size());
  return *this;
}

std::optional<Field> findField(std::string_view message, int number) {
  std::optional<Field> found;
  for (const Field& field : Fields(message)) {
    if (field.number == number) found = field;
  }
  return found;
}

// These two check every occurrence, since re-encoding a message would move one of the wrong type to the end.
std::string_view textField(std::string_view message, int number) {
  std::string_view text;
  for (const Field& field : Fields(message)) {
    if (field.number == number) text = field.bytes();
  }
  return text;
}

int64_t integerField(std::string_view message, int number) {
  int64_t value = 0;
  for (const Field& field : Fields(message)) {
    if (field.number == number) value = field.integer();
  }
  return value;
}

std::optional<std::string_view> messageField(std::string_view message, int number) {
  std::optional<std::string_view> found;
  for (const Field& field : Fields(message)) {
    if (field.number != number) continue;
    const std::string_view content = field.bytes();
    if (found) failMalformed(kSplitMessage);
    found = content;
  }
  return found;
}

std::vector<std::string_view> repeatedField(std::string_view message, int number) {
  std::vector<std::string_view> values;
  for (const Field& field : Fields(message)) {
    if (field.number == number) values.push_back(field.bytes());
  }
  return values;
}

size_t countFields(std::string_view message) {
  size_t count = 0;
  for ([[maybe_unused]] const Field& field : Fields(message)) ++count;
  return count;
}

Bytes share(const Bytes& file, std::string_view view) {
  const std::less<> before;
  if (before(view.data(), file.data()) || !before(view.data(), file.data() + file.size())) {
    return Bytes(std::string(view));
  }
  return file.slice(static_cast<size_t>(view.data() - file.data()), view.size());
}

}  // namespace graphmatch::protowire
