#pragma once

#include "codecs/json/writer.h"
#include "frameworks/torch/write/merged_operators.h"

namespace graphmatch::pt2 {

/// Writes `body` as the data that ops_module.py interprets. Values are numbered, and types and origins left out.
/// `operators` must have the merged operators within it already.
void writeDefinition(JsonWriter& json, const Graph& body, const MergedOperators& operators);

}  // namespace graphmatch::pt2
