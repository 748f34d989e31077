#pragma once

#include <string>

#include "frameworks/caffe/write/steps.h"

namespace graphmatch::caffe {

struct LayerStyle {
  bool isV1 = false;
  bool holdsWeights = false;  ///< Whether new weights go into the text, for lack of a .caffemodel.
};

/// Whether `step` can be written in a V1 file.
bool fitsV1(const Step& step);

/// The text between the braces of a layer that has been named. What did not change keeps its spelling and its comments.
/// It throws Failure.
std::string bodyOfStep(const Step& step, const LayerStyle& style);

/// The same for a layer that is no step.
std::string bodyOfLayer(const Layer& layer, const LayerStyle& style);

}  // namespace graphmatch::caffe
