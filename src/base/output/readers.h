#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace graphmatch {

/// Who may read a file, by its mode.
struct Readers {
  uint32_t readBits = 0;
  std::optional<uint32_t> group;  ///< Set if its members fare otherwise than everybody else.

  bool operator==(const Readers&) const = default;

  /// Those of the file at `path`; nothing if there is none.
  static std::optional<Readers> of(const std::filesystem::path& path);

  /// Those that the file at `path` has once it is written: the present ones, or else those of a new file there.
  static std::optional<Readers> afterWriting(const std::filesystem::path& path);
};

}  // namespace graphmatch
