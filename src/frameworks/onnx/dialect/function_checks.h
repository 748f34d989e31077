#pragma once

#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "analysis/operators.h"
#include "dialect/substitution.h"

// What an edit must respect about a model's local functions.
namespace graphmatch::onnx {

/// Gives the graph that defines an operator, or null.
using FunctionFinder = absl::FunctionRef<const Graph*(std::string_view op)>;

/// Whether `graph` calls the function `op`: itself, in a nested graph, or through other functions.
bool leadsToCallOf(const Graph& graph, std::string_view op, FunctionFinder functionNamed);

/// Fails if the substitution would make a function call itself, call one with more inputs or results than it has, or
/// bring an input that a caller omits to a node that needs it.
absl::Status checkFunctionCalls(const Substitution& substitution, Operators& operators);

}  // namespace graphmatch::onnx
