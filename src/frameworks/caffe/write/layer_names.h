#pragma once

#include <span>
#include <vector>

#include "frameworks/caffe/write/steps.h"

namespace graphmatch::caffe {

/// Names each step, and notes whose weights it keeps. Caffe finds weights by those names, so a step with other weights
/// never has the name of one of the `others`, the layers that stay besides. It throws Failure for weights that no file
/// has, unless they can stay under their old name.
void nameLayers(std::vector<Step>& steps, const SourceFile& file, std::span<const ReadLayer* const> others);

}  // namespace graphmatch::caffe
