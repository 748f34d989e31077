#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/huge_pages.h"
#include "graphmatch/base/bytes.h"

namespace graphmatch {

class Json;

/// JSON as Python writes it, bare `Infinity` and `NaN` included. Parsing only records where each value lies in the
/// text; nothing is decoded until it is asked for, and every value can be copied out as it was spelt.
class JsonDocument {
 public:
  /// Fails if `text` is not JSON.
  explicit JsonDocument(Bytes text);
  explicit JsonDocument(std::string_view text) : JsonDocument(Bytes(std::string(text))) {}
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  Json root() const;

 private:
  friend class Json;
  class Indexer;

  /// One value. Its children follow it. Places are offsets into the text.
  struct Token {
    uint32_t key;  ///< Just after the key's opening quote; 0 outside an object.
    uint32_t begin;
    uint32_t end;
    uint32_t span;  ///< The number of tokens up to its next sibling.
  };

  /// Counting the children of a value with this many tokens would be a long chase through memory.
  static constexpr uint32_t kLongSpan = 1024;

  Bytes text_;
  std::map<size_t, size_t> sizesOfLongValues_;  // By the index of their tokens.
  std::pmr::vector<Token> tokens_{hugePageMemory()};
  mutable std::mutex decodedMutex_;  // Threads may read one document at once.
  mutable Arena decoded_;
};

/// A value of a JsonDocument, or the absence of one. Asking for the wrong kind of value fails as `malformed`.
class Json {
 public:
  class Iterator;

  Json() = default;

  /// Whether there is a value, and whether there is one other than `null`.
  bool exists() const { return token_ != nullptr; }
  explicit operator bool() const { return exists() && first() != 'n'; }

  bool isObject() const { return first() == '{'; }
  bool isArray() const { return first() == '['; }
  bool isString() const { return first() == '"'; }

  /// The value as the text spells it; empty if absent.
  std::string_view raw() const {
    return exists() ? std::string_view(at(token_->begin), token_->end - token_->begin) : std::string_view();
  }

  /// The key of a member of an object, decoded; otherwise empty.
  std::string_view key() const;

  /// Whether that key is `plain`, which needs no escapes.
  bool hasKey(std::string_view plain) const {
    if (token_->key == 0 || token_->key + plain.size() >= token_->begin) return false;
    const char* key = at(token_->key);
    if (key[plain.size()] != '"') return false;
    // Keys are too short to be worth a call of memcmp.
    for (const char c : plain) {
      if (c != *key++) return false;
    }
    return true;
  }

  /// The member called `plain`; absent if there is none or this is no object. O(members).
  Json operator[](std::string_view plain) const;

  /// The same for a member that must be there and not be `null`.
  Json required(std::string_view plain) const;

  /// The one member of an object that stands for a union.
  Json choice() const;

  /// The items or members; none for any other value.
  Iterator begin() const;
  Iterator end() const;
  size_t size() const;

  /// Starts to bring this value into the processor's cache. A large document has left it since it was parsed, and
  /// looking up members is a chain of reads that each wait for the last.
  void prefetch() const;

  /// This value, which must be an array.
  Json array() const { return isArray() ? *this : mismatch("a list"); }

  /// The decoded string. It lives as long as the document.
  std::string_view text() const;
  std::string_view textOr(std::string_view defaultText) const { return *this ? text() : defaultText; }

  std::optional<int64_t> maybeInteger() const;
  int64_t integer() const;
  bool boolean() const;

  /// Any number. Non-finite ones may be bare or quoted.
  double number() const;

 private:
  friend class JsonDocument;
  using Token = JsonDocument::Token;

  Json(const JsonDocument* document, const Token* token) : document_(document), token_(token) {}
  const char* at(size_t offset) const { return document_->text_.data() + offset; }
  char first() const { return exists() ? *at(token_->begin) : '\0'; }
  std::string_view decode(std::string_view escaped) const;
  [[noreturn]] Json mismatch(std::string_view expected) const;

  const JsonDocument* document_ = nullptr;
  const Token* token_ = nullptr;
};

class Json::Iterator {
 public:
  explicit Iterator(Json at = {}) : at_(at) {}
  Json operator*() const { return at_; }
  Iterator& operator++() {
    at_.token_ += at_.token_->span;
    return *this;
  }
  bool operator==(const Iterator& other) const { return at_.token_ == other.at_.token_; }

 private:
  Json at_;
};

inline Json JsonDocument::root() const { return {this, tokens_.data()}; }
inline Json::Iterator Json::begin() const { return exists() ? Iterator({document_, token_ + 1}) : Iterator(); }
inline Json::Iterator Json::end() const { return exists() ? Iterator({document_, token_ + token_->span}) : Iterator(); }

inline Json Json::operator[](std::string_view plain) const {
  for (const Json member : *this) {
    if (member.hasKey(plain)) return member;
  }
  return {};
}

}  // namespace graphmatch
