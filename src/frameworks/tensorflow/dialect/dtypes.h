#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "graphmatch/ir/term.h"
#include "graphmatch/ir/type.h"

// TensorFlow's numbers for dtypes. Those that are no plain numbers or strings, such as `resource` and `qint8`, are
// types of the kind Other, and strings as arguments.
namespace graphmatch::tensorflow {

/// Without a shape. A reference is the type that it refers to.
Type typeOfCode(int64_t code);
std::optional<int64_t> codeOfType(const Type& type);

/// By the name that a signature or an argument has for it. It knows nothing for any other name.
Type typeNamed(std::string_view name);

/// Absent for a reference, and for a dtype of a later release.
std::optional<Term> termOfCode(int64_t code);

}  // namespace graphmatch::tensorflow
