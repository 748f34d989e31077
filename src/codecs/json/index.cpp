#include <algorithm>

#include <simdjson.h>

#include "base/malformed.h"
#include "base/prefetch.h"
#include "codecs/json/document.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {

/// Walks a document with simdjson's On-Demand parser and lists its values.
class JsonDocument::Indexer {
 public:
  explicit Indexer(JsonDocument& document)
      : document_(document), text_(document.text_.view()), tokens_(document.tokens_) {}

  void indexDocument() {
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document;
    check(parser.allocate(text_.size(), kMaxDepth + 2));
    check(parser.iterate(text_.data(), text_.size(), text_.size() + simdjson::SIMDJSON_PADDING).get(document));
    simdjson::ondemand::value root;
    check(document.get_value().get(root));
    index(root, 0, 0);
    if (skipSpace(tokens_.front().end) != text_.size()) check(simdjson::TAPE_ERROR);
  }

 private:
  // A nested graph lies seven levels below its owner's.
  static constexpr int kMaxDepth = 7 * limits::kGraphNesting + limits::kTermNesting;

  struct Children {
    uint32_t end;  ///< Of the last, or of the opening bracket.
    size_t count = 0;
  };

  static void check(simdjson::error_code error) {
    if (error) [[unlikely]] {
      if (error == simdjson::MEMALLOC || error == simdjson::CAPACITY) failWith(overLimit("its JSON is too large"));
      failMalformed(error == simdjson::UTF8_ERROR ? "its JSON is not UTF-8" : "its JSON is malformed");
    }
  }

  static bool isSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

  static bool isScalar(std::string_view token) {
    if (token.front() == '"') return true;
    const auto isNumeric = [](char c) {
      return (c >= '0' && c <= '9') || c == '-' || c == '+' || c == '.' || c == 'e' || c == 'E';
    };
    return std::all_of(token.begin(), token.end(), isNumeric) || token == "null" || token == "false" ||
           token == "true" || token == "Infinity" || token == "-Infinity" || token == "NaN";
  }

  uint32_t offsetOf(const char* place) const { return static_cast<uint32_t>(place - text_.data()); }

  uint32_t skipSpace(uint32_t offset) const {
    while (offset < text_.size() && isSpace(text_[offset])) ++offset;
    return offset;
  }

  /// The walk leaps over long strings, which the processor's own guesses do not follow.
  void prefetchAfter(size_t offset) {
    constexpr size_t kDistance = 4096;
    const size_t goal = std::min(offset + kDistance, text_.size());
    for (; prefetched_ < goal; prefetched_ += kCacheLine) __builtin_prefetch(text_.data() + prefetched_);
  }

  /// Lists `value` and its children, and returns where it ends.
  uint32_t index(simdjson::ondemand::value& value, uint32_t key, int depth) {
    std::string_view token = value.raw_json_token();
    // If the text ends early, simdjson takes the byte after it for a token. In an archive, that may well be a comma.
    if (offsetOf(token.data()) >= text_.size()) check(simdjson::TAPE_ERROR);
    prefetchAfter(offsetOf(token.data()));
    while (!token.empty() && isSpace(token.back())) token.remove_suffix(1);
    if (token.empty()) check(simdjson::TAPE_ERROR);
    const uint32_t begin = offsetOf(token.data());
    const uint32_t end = begin + static_cast<uint32_t>(token.size());
    tokens_.push_back({key, begin, end, 1});
    if (token.front() == '{' || token.front() == '[') return indexChildren(value, token.front() == '{', depth);
    if (!isScalar(token)) check(simdjson::TAPE_ERROR);
    return end;
  }

  /// `value` has the last token so far.
  uint32_t indexChildren(simdjson::ondemand::value& value, bool isObject, int depth) {
    if (depth == kMaxDepth) failWith(overLimit("its JSON nests more than ", kMaxDepth, " levels deep"));
    const size_t position = tokens_.size() - 1;
    Children children{.end = tokens_[position].end};
    if (isObject) {
      indexMembers(value, depth + 1, children);
    } else {
      indexItems(value, depth + 1, children);
    }
    const uint32_t closing = skipSpace(children.end);
    if (closing == text_.size() || text_[closing] != (isObject ? '}' : ']')) check(simdjson::TAPE_ERROR);
    Token& token = tokens_[position];
    token.end = closing + 1;
    token.span = static_cast<uint32_t>(tokens_.size() - position);
    if (token.span >= kLongSpan) document_.sizesOfLongValues_[position] = children.count;
    return token.end;
  }

  void indexMembers(simdjson::ondemand::value& value, int depth, Children& children) {
    simdjson::ondemand::object object;
    check(value.get_object().get(object));
    for (auto member : object) {
      check(member.error());
      simdjson::ondemand::field& field = member.value_unsafe();
      children.end = index(field.value(), offsetOf(field.key().raw()), depth);
      ++children.count;
    }
  }

  void indexItems(simdjson::ondemand::value& value, int depth, Children& children) {
    simdjson::ondemand::array array;
    check(value.get_array().get(array));
    for (auto item : array) {
      check(item.error());
      children.end = index(item.value_unsafe(), 0, depth);
      ++children.count;
    }
  }

  JsonDocument& document_;
  std::string_view text_;
  std::pmr::vector<Token>& tokens_;
  size_t prefetched_ = 0;
};

JsonDocument::JsonDocument(Bytes text) : text_(std::move(text)) {
  if (text_.slack() < simdjson::SIMDJSON_PADDING) {
    std::string padded;
    padded.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
    padded += text_.view();
    text_ = Bytes(std::move(padded));
  }
  constexpr size_t kFewestBytesPerValue = 12;  // In exported graphs. Room that stays unused costs nothing.
  tokens_.reserve(text_.size() / kFewestBytesPerValue + 1);
  Indexer(*this).indexDocument();
}

}  // namespace graphmatch
