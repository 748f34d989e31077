#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <absl/status/status.h>

// What the path of an output leads to.
namespace graphmatch {

/// Where writing to `path` lands, also when it is a link to a file that does not exist yet.
std::filesystem::path followLinks(std::filesystem::path path);

/// The same as an absolute path without any link, dot or closing slash.
std::filesystem::path realPathOf(const std::filesystem::path& path);

/// `path` if something is there, and otherwise the nearest path above it at which something is. `path` is absolute.
std::filesystem::path nearestExisting(std::filesystem::path path);

/// Whether a file could be created at `path`, or folders on the way to it, without displacing anything.
bool isVacant(const std::filesystem::path& path);

/// Whether `path` is "-", a pipe or a device, which are written directly and have no place for files beside them.
bool isStream(const std::filesystem::path& path);

/// Whether `path` stands for an open file of this process, as `/dev/stdout` does, and not for a place in a folder.
bool namesDescriptor(const std::filesystem::path& path);

/// A hidden name in the folder of `path` that this process has not used yet.
std::filesystem::path temporaryBeside(const std::filesystem::path& path);

/// A device and an inode, or a real path. Two paths name one file if they have a key in common.
using FileKey = std::variant<std::pair<uint64_t, uint64_t>, std::filesystem::path>;

/// The keys of a file, which need not exist. "-" is the file behind `standardStream`. Pipes and devices have none.
std::vector<FileKey> keysOf(const std::filesystem::path& path, int standardStream);

/// `path` for a message.
std::string shownAsOutput(const std::filesystem::path& path);

/// The error for a write that failed with the `errno` of `cause`.
absl::Status cannotWrite(const std::filesystem::path& path, int cause);

}  // namespace graphmatch
