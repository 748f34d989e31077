#pragma once

#include "codecs/json/writer.h"
#include "frameworks/torch/write/write_plan.h"

namespace graphmatch::pt2 {

/// Writes the file from which the reader restores merged operators: the params and the body of each of
/// `WritePlan::mergedCalls`. PyTorch never reads it.
void writeBodies(WritePlan& plan, JsonWriter& json);

}  // namespace graphmatch::pt2
