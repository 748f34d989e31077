#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

// The index of a checkpoint is a table in the format of LevelDB.
namespace graphmatch::tensorflow {

/// Whether `content` ends as a table does.
bool isTable(std::string_view content);

using Table = std::map<std::string, std::string, std::less<>>;

/// All its keys and values. Throws Failure.
Table readTable(std::string_view content);

}  // namespace graphmatch::tensorflow
