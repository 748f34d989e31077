#pragma once

#include "frameworks/torch/write/archive_writer.h"
#include "frameworks/torch/write/write_plan.h"

namespace graphmatch::pt2 {

/// Carries out the plan for one table of tensors, raw or pickled.
void writeTensorTable(const WritePlan& plan, Table table, ArchiveWriter& archive);

}  // namespace graphmatch::pt2
