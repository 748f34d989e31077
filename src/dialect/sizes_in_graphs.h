#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "dialect/size.h"

// Sizes as data that a graph computes.
namespace graphmatch {

/// The elements of small integer tensors in row-major order, as far as they are known.
using SizeContents = absl::flat_hash_map<const Value*, Sizes>;

/// Where one size comes from: an axis of `holder`, or without a holder a plain number.
struct SizeSource {
  Value* holder = nullptr;
  int64_t axisOrNumber = 0;
};

/// Drafts calls on behalf of a dialect. Its members throw Failure.
class CallBuilder {
 public:
  virtual ~CallBuilder() = default;

  /// The one result of a new call. Arguments bind as in a rule, so a number or a list may stand for a constant.
  virtual Value* build(std::string_view op, std::span<const Argument> arguments) = 0;
  Value* operator()(std::string_view op, std::initializer_list<Argument> arguments) {
    return build(op, {arguments.begin(), arguments.size()});
  }

  /// A list that lives as long as the builder.
  virtual Term list(std::span<const int64_t> numbers) = 0;
};

}  // namespace graphmatch
