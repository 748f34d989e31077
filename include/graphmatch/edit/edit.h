#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"

// Point edits by name, which may change what a model computes. Each is validated, and the types that depend on it
// follow. One that fails changes nothing, and for an unknown name it suggests the nearest. A name means something in
// the main graph, or else in the one other graph that has it. Each takes O(N).
#pragma GCC visibility push(default)
namespace graphmatch {

/// Renames the value, the weight or the node called `from`; both, where a node and its result share that name. It fails
/// if `to` is taken, or the format cannot hold it.
absl::Status rename(Model& model, std::string_view from, std::string_view to);

/// Appends a value of the main graph to the outputs. `type` may add to what the model records of it.
absl::Status addOutput(Model& model, std::string_view value, const std::optional<Type>& type = std::nullopt);

/// Takes a value out of the outputs, with the calls and weights that only it needed. One output must remain.
absl::Status dropOutput(Model& model, std::string_view value);

/// Gives a call's `argument` the `value` that a rule would spell so: `0.5`, `[2, 2]`, `"tanh"`, `%x`.
absl::Status setArgument(Model& model, std::string_view node, std::string_view argument, std::string_view value);

/// Takes a call out. The readers of its first result read its first operand instead, and its others must be unused.
absl::Status bypass(Model& model, std::string_view node);

/// The weights whose names fit `glob`, and the constants of over `limits::kLargeWeight` bytes that calls state. No data
/// is read. It warns of those that have none, and fails if there is nothing else.
absl::StatusOr<std::vector<NamedTensor>> weightsOf(const Model& model, std::string_view glob = "*");

/// Replaces the contents of weights or stated constants, and of the weights that are tied to them. Each must keep its
/// shape and its dtype. For a dtype that NumPy lacks, a wider one will do.
absl::Status setWeights(Model& model, const std::vector<NamedTensor>& weights);

/// Drops the data of the constants of over `limits::kLargeWeight` bytes, in a way that the framework still loads, and
/// returns their number. It warns of those that the format does not let it strip, and fails if that is all of them.
absl::StatusOr<size_t> stripWeights(Model& model);

}  // namespace graphmatch
#pragma GCC visibility pop
