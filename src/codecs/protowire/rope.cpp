#include "codecs/protowire/rope.h"

#include <algorithm>
#include <array>
#include <bit>

#include <google/protobuf/io/coded_stream.h>

#include "base/failure.h"
#include "base/status.h"
#include "codecs/protowire/wire.h"

namespace graphmatch::protowire {
namespace {

using google::protobuf::io::CodedOutputStream;

// Below this, a copy is cheaper than a piece of its own.
constexpr size_t kSmallPiece = 4096;

uint64_t tagOf(int number, WireType type) { return static_cast<uint64_t>(number) << 3 | static_cast<uint64_t>(type); }

std::string_view textBetween(const uint8_t* first, const uint8_t* last) {
  return {reinterpret_cast<const char*>(first), static_cast<size_t>(last - first)};
}

}  // namespace

Rope Rope::borrowing(std::string_view bytes) {
  Rope rope;
  rope.borrow(bytes);
  return rope;
}

void Rope::append(std::string_view bytes) {
  if (pieces_.empty() || !std::holds_alternative<std::string>(pieces_.back())) pieces_.emplace_back(std::string());
  std::get<std::string>(pieces_.back()) += bytes;
  size_ += bytes.size();
}

void Rope::borrow(std::string_view bytes) {
  if (bytes.size() < kSmallPiece) return append(bytes);
  pieces_.emplace_back(bytes);
  size_ += bytes.size();
}

void Rope::append(Deferred deferred) {
  size_ += deferred.size;
  pieces_.emplace_back(std::move(deferred));
}

void Rope::append(Rope other) {
  const uint64_t total = size_ + other.size_;
  for (auto& piece : other.pieces_) {
    const auto* text = std::get_if<std::string>(&piece);
    if (text && text->size() < kSmallPiece) {
      append(*text);
    } else {
      pieces_.push_back(std::move(piece));
    }
  }
  size_ = total;
}

void Rope::appendVarint(uint64_t value) {
  std::array<uint8_t, 10> buffer{};
  append(textBetween(buffer.data(), CodedOutputStream::WriteVarint64ToArray(value, buffer.data())));
}

void Rope::appendHeader(int number, uint64_t length) {
  appendVarint(tagOf(number, WireType::Delimited));
  appendVarint(length);
}

void Rope::addInteger(int number, int64_t value) {
  appendVarint(tagOf(number, WireType::Varint));
  appendVarint(static_cast<uint64_t>(value));
}

void Rope::addFloat(int number, float value) {
  std::array<uint8_t, 4> buffer{};
  const auto bits = std::bit_cast<uint32_t>(value);
  appendVarint(tagOf(number, WireType::Fixed32));
  append(textBetween(buffer.data(), CodedOutputStream::WriteLittleEndian32ToArray(bits, buffer.data())));
}

void Rope::addFixed64(int number, uint64_t bits) {
  std::array<uint8_t, 8> buffer{};
  appendVarint(tagOf(number, WireType::Fixed64));
  append(textBetween(buffer.data(), CodedOutputStream::WriteLittleEndian64ToArray(bits, buffer.data())));
}

void Rope::addText(int number, std::string_view text) {
  appendHeader(number, text.size());
  append(text);
}

void Rope::addMessage(int number, Rope message) {
  appendHeader(number, message.size());
  append(std::move(message));
}

void Rope::addDeferred(int number, Deferred deferred) {
  appendHeader(number, deferred.size);
  append(std::move(deferred));
}

void Rope::addOptionalText(int number, std::string_view text, std::string_view source) {
  if (!text.empty() || findField(source, number)) addText(number, text);
}

void Rope::carry(std::string_view source, std::initializer_list<int> except) {
  for (const Field& field : Fields(source)) {
    if (std::find(except.begin(), except.end(), field.number) == except.end()) borrow(field.whole);
  }
}

std::string Rope::flatten() const {
  StringOutput out;
  orFail(write(out, {}));
  return out.take();
}

absl::Status Rope::write(Output& out, const Bytes& file) const {
  for (const auto& piece : pieces_) {
    if (const auto* text = std::get_if<std::string>(&piece)) {
      out.write(*text);
    } else if (const auto* view = std::get_if<std::string_view>(&piece)) {
      out.stream(share(file, *view));
    } else if (const auto& deferred = std::get<Deferred>(piece); deferred.size > 0) {
      GM_RETURN_IF_ERROR(deferred.write(out));
    }
  }
  return out.flush();
}

}  // namespace graphmatch::protowire
