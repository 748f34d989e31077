#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace graphmatch::dot {

/// Has the `dot` on the path lay out `digraph`, and returns the SVG. No shell is involved. If there is no such program,
/// the error says how to get it; if it fails, the error quotes it.
absl::StatusOr<std::string> renderSvg(std::string_view digraph);

}  // namespace graphmatch::dot
