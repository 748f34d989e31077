#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <string_view>

#include "codecs/json/writer.h"

// Nodes are most of a document and all have one shape, so they are written as ready-made fragments with text between
// them. That takes a fraction of the calls that JsonWriter would.
namespace graphmatch::explorer {

/// Text that goes inside a JSON string.
struct Escaped {
  std::string_view text;
};

inline void putPiece(Output& out, std::string_view json) { out.write(json); }
inline void putPiece(Output& out, Escaped piece) { writeJsonEscaped(out, piece.text); }
inline void putPiece(Output& out, size_t number) {
  std::array<char, 20> digits{};
  out.write({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

template <typename... Pieces>
void put(Output& out, const Pieces&... pieces) {
  (putPiece(out, pieces), ...);
}

/// An array that is a later member of an object, and is left out if it gets no items. It ends with its scope.
class ArrayMember {
 public:
  ArrayMember(Output& out, std::string_view key) : out_(out), key_(key) {}
  ArrayMember(const ArrayMember&) = delete;
  ArrayMember& operator=(const ArrayMember&) = delete;
  ~ArrayMember() {
    if (begun_) out_.write(']');
  }

  /// Adds the item that the pieces spell.
  template <typename... Pieces>
  void add(const Pieces&... pieces) {
    if (begun_) {
      out_.write(',');
    } else {
      put(out_, ",\"", key_, "\":[");
    }
    begun_ = true;
    put(out_, pieces...);
  }

  /// Adds a key and its value.
  void addAttribute(std::string_view key, std::string_view value) {
    add(R"({"key":")", Escaped{key}, R"(","value":")", Escaped{value}, R"("})");
  }

 private:
  Output& out_;
  std::string_view key_;
  bool begun_ = false;
};

}  // namespace graphmatch::explorer
