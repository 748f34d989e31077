#pragma once

#include <string>
#include <string_view>
#include <vector>

// The text of the Python module that registers merged operators.
namespace graphmatch::pt2 {

/// The Python module that registers the operators with these definitions.
std::string pythonModule(const std::vector<std::string>& definitions);

/// Such a `module` with the definitions of an `earlier` one as well.
std::string withDefinitionsOf(std::string_view module, std::string_view earlier);

}  // namespace graphmatch::pt2
