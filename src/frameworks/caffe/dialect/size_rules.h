#pragma once

#include <string_view>

#include "frameworks/caffe/dialect/geometry.h"
#include "typing/typed_call.h"

namespace graphmatch::caffe {

/// Null if the sizes of such a layer are not inferred.
typing::SizeRule sizeRuleFor(const Signature& signature);

/// The sizes of a value, which must all be numbers: a .prototxt has no others.
Dims fixedDimsOf(const Value& value);

/// What `geometry.h` reads the params of `call` through.
inline auto numbersOf(const typing::TypedCall& call) {
  return [&call](std::string_view name) { return call.numbers(name); };
}

}  // namespace graphmatch::caffe
