#pragma once

#include "frameworks/tflite/write/interface.h"

namespace graphmatch::tflite {

/// Sets the metadata of the table `root`, once all subgraphs are written; `first` is the first entry point. An entry
/// that the edit has made untrue is mended, or else dropped with a warning. Throws Failure.
void setMetadata(Record& root, const EntryPoint& first, WriteState& state);

}  // namespace graphmatch::tflite
