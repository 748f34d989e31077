#pragma once

#include <filesystem>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/output_set.h"
#include "graphmatch/ir/tensor.h"

// NumPy's files: a .npy holds one array, and a .npz several by name. "-" is a standard stream. An error starts with
// the path.
#pragma GCC visibility push(default)
namespace graphmatch {

/// Reads a .npy of bools, integers, floats or complex numbers, in either byte order and either order of axes.
absl::StatusOr<Tensor> loadArray(const std::filesystem::path& path);

/// Reads a .npz, compressed or not, in the order of its entries.
absl::StatusOr<std::vector<NamedTensor>> loadArrays(const std::filesystem::path& path);

/// Writes a .npz; or a .npy, if `path` ends so and there is one array. Any other extension is an error. A name that
/// repeats gets a number after it. A dtype that NumPy lacks is widened, with a warning: bf16 to f32, say.
absl::Status saveArrays(const std::vector<NamedTensor>& arrays, const std::filesystem::path& path);

/// The same as part of a larger write.
absl::Status addArrays(const std::vector<NamedTensor>& arrays, const std::filesystem::path& path, OutputSet& outputs);

}  // namespace graphmatch
#pragma GCC visibility pop
