#pragma once

#include <string>

#include "base/text.h"
#include "dialect/signature.h"
#include "ir/spelling.h"

namespace graphmatch {

/// The names of the parameters, with their defaults: `x axis=-1`.
inline std::string parameterSummary(const Signature& signature) {
  return join(signature.parameters, " ", [](const Parameter& parameter) {
    return parameter.defaultValue ? cat(parameter.name, '=', spell(*parameter.defaultValue)) : parameter.name;
  });
}

}  // namespace graphmatch
