#pragma once

#include "frameworks/torch/write/archive_writer.h"
#include "frameworks/torch/write/write_plan.h"

namespace graphmatch::pt2 {

/// Replaces the example inputs if they no longer fit the program. An input that has no example gets zeros.
void writeSamples(const WritePlan& plan, ArchiveWriter& archive);

}  // namespace graphmatch::pt2
