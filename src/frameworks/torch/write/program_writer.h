#pragma once

#include "codecs/json/writer.h"
#include "frameworks/torch/write/write_plan.h"

namespace graphmatch::pt2 {

/// Writes the graph JSON: the main graph, and the signature, call structure and ranges that must agree with it.
void writeProgram(WritePlan& plan, JsonWriter& json);

/// Whether the program will take its inputs as plain positional arguments, one for each.
bool takesFlatArguments(const WritePlan& plan);

}  // namespace graphmatch::pt2
