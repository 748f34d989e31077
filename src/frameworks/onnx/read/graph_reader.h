#pragma once

#include "base/string_map.h"
#include "frameworks/onnx/file/source_file.h"
#include "frameworks/onnx/read/graph_scanner.h"

namespace graphmatch::onnx {

/// Fills the empty `graph` from what was scanned, and records in `file` what the writer will need. The initializers
/// named in `trained` are not constant.
void readGraph(const ScannedGraph& scanned, Graph& graph, SourceFile& file, const ViewSet& trained = {});

}  // namespace graphmatch::onnx
