#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include <absl/status/status.h>

#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {

/// Follows a model through rewriting, to show it before and after, side by side, in Model Explorer.
class ExplorerDiff {
 public:
  /// Takes the picture of `model` as it is now. The model must outlive this object.
  explicit ExplorerDiff(const Model& model, const ViewOptions& options = {});
  ExplorerDiff(const ExplorerDiff&) = delete;
  ExplorerDiff& operator=(const ExplorerDiff&) = delete;
  ~ExplorerDiff();

  /// Notes that `added` took the place of `removed`. Either may be empty or hold the placeholders of weights, and
  /// `removed` may hold nodes that an earlier replacement added.
  void record(std::span<const Node* const> removed, std::span<const Node* const> added);

  /// Writes `before.json`, `after.json` with the new nodes coloured, and `mapping.json`, which links the two. The
  /// folder is made if needed. No file is replaced until all three are written in full.
  absl::Status write(const std::filesystem::path& folder) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace graphmatch
