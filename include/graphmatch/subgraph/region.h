#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"
#include "graphmatch/passes/pass.h"
#include "graphmatch/pattern/rule.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// Some nodes of one graph, with the values that cross their border.
struct Region {
  std::vector<Node*> members;        ///< In topological order.
  std::vector<Value*> inputs;        ///< What the starts read, then other outside values; constants come last.
  std::vector<Value*> outputs;       ///< What the ends give, then other results that are used outside.
  std::vector<Argument> parameters;  ///< Keyword arguments for the operator that it is merged into.

  /// The name of the pattern that it is a match of, if any. The inputs are then in the order of that pattern.
  std::string pattern;

  /// The members, inputs and outputs with their types, one to a line.
  std::string toString() const;
};

/// Names of nodes or of tensors, or globs with `*` and `?`. A tensor stands for the node that gives it. A graph input
/// or a weight may be a start, and stands for its readers.
struct Bounds {
  std::vector<std::string> starts;
  std::vector<std::string> ends;
};

/// Every node on a path from a start to an end, where a write and another access to its storage are also a path. If the
/// main graph lacks a name, there is a region for each nested graph that has them all. O(N).
absl::StatusOr<std::vector<Region>> findRegions(const Model& model, const Bounds& bounds);

/// A region for each call of the modules with this path or class, which may be a glob. A class may lack its package.
/// Of calls within each other, the outermost is taken. Fails if there is none.
absl::StatusOr<std::vector<Region>> findModuleRegions(const Model& model, std::string_view pathOrClass);

/// A region for each match, with the literals of its nodes as parameters. Merging it gives the operator that
/// `applyRules` makes of a bare pattern. Replacements play no part.
absl::StatusOr<std::vector<Region>> findPatternRegions(const Model& model, const std::vector<Rule>& patterns);

/// The order of the axes of an image tensor.
enum class Layout : uint8_t { Nchw, Nhwc };

/// Replaces each region by a call of `op` that keeps the members as its body, and returns the calls. With Nhwc they
/// take and give 4-D activations channels last, between transposes, unless the framework has them so. An error, such as
/// a cycle, changes nothing.
absl::StatusOr<std::vector<Node*>> mergeRegions(const std::vector<Region>& regions, std::string_view op,
                                                Layout layout = Layout::Nchw);

/// Takes the bodies off the operators that were merged since the model was read, and returns their number. They are
/// then plain custom operators, which run only where they are implemented. It fails, changing nothing, if the model's
/// framework has no such operators.
absl::StatusOr<size_t> dropBodies(Model& model);

/// Cuts the main graph down to the region within `bounds`, and returns what is left. Outside values become inputs,
/// except weights and what is computed from them alone. The outputs are the ends' results, then other results that are
/// used outside. With no starts, everything that the ends need stays, and they are the only outputs. An error changes
/// nothing.
absl::StatusOr<Region> extractRegion(Model& model, const Bounds& bounds);

/// A part of a model, by `bounds`, by `inputs` and the ends of `bounds`, or by `module`.
struct Cut {
  /// Without ends, they are the outputs of the graph.
  Bounds bounds;

  /// Tensors that become the first inputs. All that the ends need stays, except what leads only to these.
  std::vector<std::string> inputs;

  /// As in `findModuleRegions`. Of several calls, the first is taken.
  std::string module;

  /// What some inputs and ends are, by name. It may add to what the model records, but not contradict it.
  std::map<std::string, Type, std::less<>> types;
};

/// `extractRegion` for any cut. A part of a nested graph becomes the main graph too.
absl::StatusOr<Region> extractCut(Model& model, const Cut& cut);

/// The part as the text of a bare pattern that also matches its other instances in `model`. It has no types, and
/// weights and the literals in which the instances differ are variables. It fails if the part is in separate pieces.
absl::StatusOr<std::string> patternOfCut(const Model& model, const Cut& cut);

/// Finds regions of a model, as `findRegions`, `findModuleRegions` and `findPatternRegions` do.
using RegionFinder = std::function<absl::StatusOr<std::vector<Region>>(const Model&)>;

/// `mergeRegions` as a pass, of the regions that `find` gives on each run.
std::shared_ptr<Pass> mergePass(std::string name, RegionFinder find, std::string op, Layout layout = Layout::Nchw);

/// `extractRegion` as a pass.
std::shared_ptr<Pass> extractPass(std::string name, Bounds bounds);

}  // namespace graphmatch
#pragma GCC visibility pop
