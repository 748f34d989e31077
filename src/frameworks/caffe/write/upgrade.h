#pragma once

#include <string>

#include "frameworks/caffe/file/net_text.h"

namespace graphmatch::caffe {

/// The text between the braces of a V1 `layer`, in the modern form and with the same meaning. It throws Failure for the
/// type of a fork, whose modern name only that fork knows.
std::string upgradedBody(const Layer& layer);

}  // namespace graphmatch::caffe
