#pragma once

#include <cstdint>

#include <absl/functional/function_ref.h>

#include "analysis/operators.h"

// When two weights, or two calls, are the same. Equal ones have equal hashes.
namespace graphmatch {

/// Of the type and the first elements; and of all bytes.
size_t hashOfStart(const Tensor& tensor);
size_t hashOfAll(const Tensor& tensor);

/// Whether they call one operator with the same arguments, spelt out or not, and have the same results. Two operands
/// are the same if `isSame` says so.
using ValueEquality = absl::FunctionRef<bool(const Value&, const Value&)>;
bool areSameCall(const Node& a, const Node& b, Operators& operators, ValueEquality isSame);

/// For calls whose operands count by identity; or by what `identify` gives, which also suits calls of two models.
size_t hashOfCall(const Node& node, Operators& operators);
size_t hashOfCall(const Node& node, Operators& operators, absl::FunctionRef<size_t(const Value&)> identify);

}  // namespace graphmatch
