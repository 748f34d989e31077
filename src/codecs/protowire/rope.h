#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "graphmatch/base/output.h"
#include "graphmatch/ir/tensor.h"

namespace graphmatch::onnx {

/// A Protobuf message under construction. Its size is known at all times, but large parts are only referred to, and
/// are read when the rope is written.
class Rope {
 public:
  Rope() = default;

  /// A rope of bytes that outlive it.
  static Rope borrowing(std::string_view bytes);

  uint64_t size() const { return size_; }

  /// Appends raw bytes: a copy, bytes that outlive the rope, a whole storage, or another rope.
  void append(std::string_view bytes);
  void borrow(std::string_view bytes);
  void append(std::shared_ptr<const Storage> storage);
  void append(Rope other);

  /// Appends a field.
  void addInteger(int number, int64_t value);
  void addFloat(int number, float value);
  void addText(int number, std::string_view text);
  void addMessage(int number, Rope message);
  void addStorage(int number, std::shared_ptr<const Storage> storage);

  /// Appends a string field unless it is empty and `source`, the message that is being replaced, lacks it.
  void addOptionalText(int number, std::string_view text, std::string_view source);

  /// Borrows every field of `source` but those listed.
  void carry(std::string_view source, std::initializer_list<int> except);

  /// Writes it all. What is borrowed from `file` is streamed.
  absl::Status write(Output& out, const Bytes& file) const;

 private:
  void appendVarint(uint64_t value);
  void appendHeader(int number, uint64_t length);

  std::vector<std::variant<std::string, std::string_view, std::shared_ptr<const Storage>>> pieces_;
  uint64_t size_ = 0;
};

}  // namespace graphmatch::onnx
