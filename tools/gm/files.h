#pragma once

#include <string>
#include <string_view>

#include "graphmatch/ir/model.h"
#include "options.h"

// The commands' way in and out. Each function throws Failure.
namespace gm {

/// The model lives until the process ends, which frees it faster than its destructor would.
graphmatch::Model& readModel(const InputOptions& input);

/// The format that `output` asks for; `standardOutput` if it names neither a format nor a file. Fails if `model`
/// cannot be written in it, so a command may ask before it starts on its work.
graphmatch::Format outputFormat(const graphmatch::Model& model, const OutputOptions& output,
                                graphmatch::Format standardOutput = graphmatch::Format::Text);

/// Writes `model` in that format.
void writeModel(const graphmatch::Model& model, const OutputOptions& output,
                graphmatch::Format standardOutput = graphmatch::Format::Text);

/// Whether two paths name one file, which need not exist yet. Streams and devices do not count.
bool isSameFile(const std::string& a, const std::string& b);

}  // namespace gm
