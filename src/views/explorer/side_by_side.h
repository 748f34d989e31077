#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "views/explorer/document.h"

namespace graphmatch::explorer {

/// Two documents, and the mapping with which Model Explorer moves through both together.
class SideBySide {
 public:
  /// Gets each file, and must produce it at once.
  using FileAdder = std::function<absl::Status(std::string_view name, const OutputSet::Producer&)>;

  /// Takes the picture of the model before.
  SideBySide(const Model& before, const ViewOptions& options);

  /// Why that failed.
  const absl::Status& status() const { return status_; }

  /// Notes that these nodes, of either side, make one change.
  void link(std::vector<const Node*> nodes) { changes_.push_back(std::move(nodes)); }

  /// Notes that a node of another model stands for one of the first.
  void identify(const Node* before, const Node* after) { twins_[after] = before; }

  absl::Status produceFiles(const Model& after, const ViewOptions& options, const FileAdder& add) const;
  absl::Status addTo(OutputSet& outputs, const std::filesystem::path& folder, const Model& after,
                     const ViewOptions& options) const;

 private:
  absl::Status status_;
  std::string before_;
  BoxIds beforeIds_;
  std::vector<std::vector<const Node*>> changes_;
  absl::flat_hash_map<const Node*, const Node*> twins_;
};

}  // namespace graphmatch::explorer
