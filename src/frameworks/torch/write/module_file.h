#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "formats/codec.h"

// The `STEM_ops.py` beside an archive with merged operators.
namespace graphmatch::pt2 {

/// The modules that are beside `archive`, and beside the file that it links to. None if `archive` is empty.
std::vector<std::filesystem::path> existingModulesOf(const std::filesystem::path& archive);

/// Adds the module with this `source` beside the archive that is being written. It replaces only an earlier module,
/// and keeps that one's operators if another archive of the same stem may need them.
absl::Status addModule(const std::string& source, const Destination& archive);

}  // namespace graphmatch::pt2
