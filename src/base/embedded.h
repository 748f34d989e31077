#pragma once

#include <span>
#include <string_view>

namespace graphmatch {

/// A text file that the build compiles into the library; see cmake/Embed.cmake.
struct EmbeddedFile {
  std::string_view name;  ///< Without folder or extension.
  std::string_view text;
};

}  // namespace graphmatch
