#pragma once

#include "frameworks/caffe/file/source_file.h"

namespace graphmatch::caffe {

/// Gives `kInPlace` to each node of `graph` whose layer overwrites what another blob still shows. Its nodes have
/// their ids in order, and no bodies. It throws Failure.
void markVisibleWrites(Graph& graph, const SourceFile& file);

}  // namespace graphmatch::caffe
