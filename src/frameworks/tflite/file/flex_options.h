#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graphmatch/base/bytes.h"
#include "pattern/scratch.h"

// The options of custom operators and of composites, which are mostly FlexBuffers.
namespace graphmatch::tflite {

/// The one argument of options that are no map: a list for a FlexBuffer vector, and otherwise a tensor of their bytes.
inline constexpr std::string_view kCustomOptions = "custom_options";

/// Larger options hold a compiled program, which nobody wants spelt out.
inline constexpr size_t kLargestDecodedOptions = size_t{64} << 10;

/// An argument for each entry of a map. They point into `scratch`.
std::vector<Argument> decodeFlexOptions(const Bytes& options, Scratch& scratch);

/// The keyword arguments among `arguments`, as a map even if there is none. A tensor is a blob. Throws Failure.
Bytes encodeFlexOptions(std::span<const Argument> arguments);

}  // namespace graphmatch::tflite
