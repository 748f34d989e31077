#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// The user's other programs, and the files that are handed to them. Each function throws Failure.
namespace gm {

/// Whether a window could be opened.
bool hasDisplay();

bool isOnPath(std::string_view program);

/// Runs `program` on `file`, without a shell, and waits for it. Returns whether it started and succeeded.
bool openWith(std::string program, const std::filesystem::path& file);

/// Writes a file into a new private folder among the temporary ones. It stays, since a browser reads it later.
std::filesystem::path writeTemporaryFile(std::string_view name, std::string_view content);

}  // namespace gm
