#pragma once

#include "dialect/semantics.h"

namespace graphmatch::caffe {

const Semantics& semantics();

}  // namespace graphmatch::caffe
