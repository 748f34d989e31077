#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/base/abi.h"
#include "graphmatch/base/output.h"
#include "graphmatch/base/output_set.h"
#include "graphmatch/ir/model.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// How a model is drawn, as Model Explorer JSON, as DOT or as SVG. SVG needs Graphviz's `dot` on the path.
struct ViewOptions {
  enum class Style : uint8_t {
    Readable,  ///< Short labels, module paths as groups, and extra facts for a reader.
    Adapter,   ///< What Model Explorer's own PyTorch adapter writes.
  };

  enum class EdgeIds : uint8_t {
    Default,  ///< `User` for a .pt2, otherwise `Port`.
    User,     ///< One edge per producer, numbered by user. Only a .pt2 has these.
    Port,     ///< One edge per use, from result index to operand index.
  };

  Style style = Style::Readable;
  EdgeIds edgeIds = EdgeIds::Default;

  /// How many elements of each constant to show; -1 for all.
  int64_t constElementCountLimit = 16;

  /// Groups of nodes to colour, each group in one colour, such as the nodes of each match.
  std::vector<std::vector<const Node*>> highlights;

  /// Whether to colour the nodes that a rule or a plugin made.
  bool highlightNew = false;

  /// For DOT and SVG: how many levels of modules to open. Each deeper module is one box, so 0 shows the outermost ones
  /// as boxes. By default DOT shows every call, and SVG as much as is readable. Whatever the depth, SVG folds what
  /// Graphviz would take long to lay out.
  std::optional<size_t> depth;

  /// For DOT and SVG: the name of a call or of its result. If there is one, only the calls within `hops` edges of it
  /// are drawn. Writing fails if no call, or more than one, has that name.
  std::string around;
  size_t hops = 3;
};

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

  /// The same, but adds the folder and the files to `outputs`, so that they appear together with others.
  absl::Status addTo(OutputSet& outputs, const std::filesystem::path& folder) const;

  /// The same, but makes the folder at once, and leaves each file to the caller to commit.
  absl::StatusOr<std::vector<std::unique_ptr<OutputFile>>> stage(const std::filesystem::path& folder) const;

 private:
  struct GRAPHMATCH_HIDDEN State;
  std::unique_ptr<State> state_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
