#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/base/output_set.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// How two models differ. It points into both.
struct ModelDiff {
  struct Difference {
    enum class Kind : uint8_t {
      Model,      ///< The framework, a version, or the range of a symbol.
      Interface,  ///< An input or an output.
      Removed,    ///< A call or a weight that only the first has.
      Added,      ///< One that only the second has.
      Changed,    ///< A call with other arguments, operands or results.
      Weight,     ///< One with another type or content.
    };

    Kind kind;
    std::string text;  ///< One line for people.

    /// The call, or the placeholder of the input or weight, in each model; or null.
    const Node* first = nullptr;
    const Node* second = nullptr;
  };

  const Model* first = nullptr;
  const Model* second = nullptr;
  std::vector<Difference> differences;

  /// The calls and placeholders that stand for each other.
  std::vector<std::pair<const Node*, const Node*>> twins;

  /// Adds the files of an `ExplorerDiff` to `outputs`, with the first model before and the second after.
  absl::Status addViews(OutputSet& outputs, const std::filesystem::path& folder, const ViewOptions& options = {}) const;
};

/// `model`, `interface`, `removed`, `added`, `changed` or `weight`.
std::string_view nameOf(ModelDiff::Difference::Kind kind);

/// Compares the interfaces, the calls with their arguments, and the contents of the weights. Names of inner values and
/// of weights do not count, nor does the order of calls that do not depend on each other. It fails if a weight cannot
/// be read, and warns of those that neither model has data for. O(N) and the size of the weights.
absl::StatusOr<ModelDiff> compareModels(const Model& first, const Model& second);

}  // namespace graphmatch
#pragma GCC visibility pop
