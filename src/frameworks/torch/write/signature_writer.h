#pragma once

#include "codecs/json/writer.h"
#include "frameworks/torch/write/graph_writer.h"
#include "frameworks/torch/write/write_plan.h"

namespace graphmatch::pt2 {

/// Writes the program's signature, which gives the role of each input and output of the main graph. `graph` is the
/// writer of that graph, and writes to the same `json`.
void writeSignature(const WritePlan& plan, JsonWriter& json, GraphWriter& graph);

}  // namespace graphmatch::pt2
