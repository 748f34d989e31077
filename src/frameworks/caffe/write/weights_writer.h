#pragma once

#include "codecs/protowire/rope.h"
#include "frameworks/caffe/write/net_writer.h"

// The .caffemodel of a net that was read with one.
namespace graphmatch::caffe {

/// Whether Caffe would load the right weights from the one that was read; and whether that also has no others.
bool fitsSourceWeights(const NetPlan& plan);
bool needsAllSourceWeights(const NetPlan& plan);

/// A file with the weights of just the layers that are written. They are not read yet. It throws Failure.
protowire::Rope encodeWeights(const NetPlan& plan);

}  // namespace graphmatch::caffe
