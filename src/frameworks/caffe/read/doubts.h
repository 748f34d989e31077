#pragma once

#include "frameworks/caffe/file/source_file.h"

namespace graphmatch::caffe {

/// Warns of what a fork may accept, but what is more likely a mistake: a field that is nearly one of those that wire
/// the net, and a layer that works in place although Caffe's own cannot.
void warnOfDoubts(const SourceFile& file);

}  // namespace graphmatch::caffe
