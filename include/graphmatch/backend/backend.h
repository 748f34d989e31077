#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/base/output_set.h"
#include "graphmatch/ir/model.h"
#include "graphmatch/pattern/rule.h"

// What a back end can run of a model. `supported` comes from `parseSupported`. A call is supported if it only states a
// constant, or if it is in a match of one of those patterns, and nothing outside reads an inner value of that match.
#pragma GCC visibility push(default)
namespace graphmatch {

struct SupportReport {
  /// Calls of one operator that the back end lacks, all for one reason.
  struct Unsupported {
    std::string op;
    std::string reason;  ///< It may name the first of `nodes`.
    std::vector<const Node*> nodes;
    std::vector<std::string> modules;  ///< The paths of those that hold the nodes, each once.
    std::string sourceLine;            ///< Of the first node that has one.
  };

  size_t supported = 0;
  std::vector<Unsupported> unsupported;  ///< Most frequent first.
};

/// Judges each call that the model may run. The body of a function or a merged operator counts unless the back end has
/// that operator. It fails only if the matcher runs out of steps.
absl::StatusOr<SupportReport> checkSupport(const Model& model, const std::vector<Rule>& supported);

struct PartitionOptions {
  /// The operator that each region becomes.
  std::string op = "Region";

  /// A region with fewer calls, constants aside, is left as it is.
  size_t minNodes = 1;
};

/// Merges the supported calls into as few operators as their order allows, and returns those. A constant, or a
/// dequantised weight, is repeated in each region that reads it. A call with nested graphs joins a region if all in
/// them is supported; otherwise they are partitioned in turn. O(N log N). An error changes nothing.
absl::StatusOr<std::vector<Node*>> partition(Model& model, const std::vector<Rule>& supported,
                                             const PartitionOptions& options = {});

/// A model as a row of models: one for each region that `partition` would make of the main graph, and one for each
/// stretch between them. Run in turn, they give the results of the whole.
class Parts {
 public:
  /// Tensors go by names that differ from each other, in the order in which a model takes or gives them.
  struct Part {
    bool supported = false;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
  };

  /// It keeps a clone of `model`. It fails if a write in place would have to reach another part, and past
  /// `limits::kParts`.
  static absl::StatusOr<Parts> of(const Model& model, const std::vector<Rule>& supported,
                                  const PartitionOptions& options = {});

  /// Those of the whole model, and the parts in running order.
  const std::vector<std::string>& inputs() const { return inputs_; }
  const std::vector<std::string>& outputs() const { return outputs_; }
  const std::vector<Part>& parts() const { return parts_; }

  /// Cuts out one of `parts()`, in O(N) of the whole.
  absl::StatusOr<std::unique_ptr<Model>> model(size_t index) const;

  /// Adds `folder` with each part and `manifest.json`. A part has the model's own format, or the framework's
  /// format for one file. Call it within `OutputSet::stage` or `OutputSet::rehearse`.
  absl::Status addTo(OutputSet& outputs, const std::filesystem::path& folder) const;

 private:
  struct GRAPHMATCH_HIDDEN Plan;
  Parts() = default;

  std::shared_ptr<const Plan> plan_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  std::vector<Part> parts_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
