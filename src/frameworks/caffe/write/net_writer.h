#pragma once

#include <string>

#include "frameworks/caffe/write/blob_names.h"
#include "frameworks/caffe/write/steps.h"

namespace graphmatch::caffe {

/// An edited net, with everything named.
struct NetPlan {
  const Graph& graph;
  const SourceFile& file;
  bool keepsInputs = false;  ///< Whether they are declared as they were.
  bool keepsOtherPhases = false;
  std::vector<Step> steps;
  BlobNames blobNames;
  BlobNames inputLayerNames;  ///< For inputs that are declared anew.

  /// Whether `layer`, which is no step, is written.
  bool keeps(const ReadLayer& layer) const {
    if (layer.kind == ReadLayer::Kind::Input) return keepsInputs;
    return layer.kind == ReadLayer::Kind::Filtered && keepsOtherPhases;
  }
};

/// The .prototxt. All that is no step stays in its place among them, with its comments. It throws Failure.
std::string writeNet(const NetPlan& plan);

}  // namespace graphmatch::caffe
