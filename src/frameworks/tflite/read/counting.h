#pragma once

#include "frameworks/tflite/file/source_file.h"

namespace graphmatch::tflite {

/// Throws Failure if the graphs of `file` would have too many nodes or items, or nest too deeply. It builds nothing,
/// and looks at a subgraph once, however many operators will get a copy of it.
void checkLimits(const SourceFile& file);

}  // namespace graphmatch::tflite
