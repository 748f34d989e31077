#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <absl/status/status.h>

#include "graphmatch/base/bytes.h"
#include "graphmatch/base/output.h"

namespace graphmatch::protowire {

/// A Protobuf message under construction. Its size is known at all times, but large parts are only referred to, and
/// are read when the rope is written.
class Rope {
 public:
  /// Bytes that are not read before the rope is written.
  struct Deferred {
    uint64_t size = 0;
    std::function<absl::Status(Output&)> write;  ///< Appends `size` bytes.
  };

  Rope() = default;

  /// A rope of bytes that outlive it.
  static Rope borrowing(std::string_view bytes);

  uint64_t size() const { return size_; }

  /// Appends raw bytes: a copy, bytes that outlive the rope, deferred bytes, or another rope.
  void append(std::string_view bytes);
  void borrow(std::string_view bytes);
  void append(Deferred deferred);
  void append(Rope other);

  /// Appends a field.
  void addInteger(int number, int64_t value);
  void addFloat(int number, float value);
  void addFixed64(int number, uint64_t bits);
  void addText(int number, std::string_view text);
  void addMessage(int number, Rope message);
  void addDeferred(int number, Deferred deferred);

  /// Appends a string field unless it is empty and `source`, the message that is being replaced, lacks it.
  void addOptionalText(int number, std::string_view text, std::string_view source);

  /// Borrows every field of `source` but those listed.
  void carry(std::string_view source, std::initializer_list<int> except);

  /// All its bytes. Throws Failure if a deferred part cannot be read.
  std::string flatten() const;

  /// Writes it all. What is borrowed from `file` is streamed.
  absl::Status write(Output& out, const Bytes& file) const;

 private:
  void appendVarint(uint64_t value);
  void appendHeader(int number, uint64_t length);

  std::vector<std::variant<std::string, std::string_view, Deferred>> pieces_;
  uint64_t size_ = 0;
};

}  // namespace graphmatch::protowire
