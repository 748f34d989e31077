#pragma once

#include <string_view>

#include "typing/typed_call.h"

namespace graphmatch::tensorflow {

/// Null where there is none.
typing::SizeRule sizeRuleFor(const Signature& signature);
typing::ContentRule contentRuleFor(std::string_view op);

}  // namespace graphmatch::tensorflow
