#pragma once

#include "typing/typed_call.h"

namespace graphmatch::tflite {

/// Null where there is none.
typing::SizeRule sizeRuleFor(const Signature& signature);
typing::ContentRule contentRuleFor(const Node& call);

}  // namespace graphmatch::tflite
