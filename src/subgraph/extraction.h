#pragma once

#include <cstdint>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/status/status.h>

#include "analysis/dependencies.h"
#include "graphmatch/subgraph/region.h"
#include "subgraph/selection.h"

// The steps of `extractRegion`. Only `commitCut` edits the graph.
namespace graphmatch {

/// What is decided so far about cutting a region out of a graph.
struct Extraction {
  using ValueSet = absl::flat_hash_set<const Value*>;

  /// A number from outside the region that equals the size of an axis of one of its inputs.
  struct DerivedSize {
    Value* value;
    size_t input;
    int64_t axis;
  };

  explicit Extraction(Selection what)
      : selection(std::move(what)),
        graph(*selection.bounds.graph),
        cuts(selection.cuts.begin(), selection.cuts.end()),
        operators(graph.model()),
        facts(graph, operators),
        dependencies(graph, facts) {}

  const Semantics& semantics() const { return operators.semantics(); }
  bool keeps(const Value* value) const { return kept.contains(value->producer()) && !cuts.contains(value); }

  /// The first node that stays, comes after `order` and may write to the storage of `value`; or null.
  const Node* keptWriterAfter(const Value* value, uint64_t order) {
    return facts.writerBetween(value, order, UINT64_MAX, [&](const Node* node) { return !kept.contains(node); });
  }

  Selection selection;
  Graph& graph;
  ValueSet cuts;
  Operators operators;
  GraphFacts facts;
  Dependencies dependencies;
  Region region;
  NodeSet kept;           ///< The members, and the outside nodes that stay for their sake.
  ValueSet finalOutputs;  ///< The ends that are returned after all writes to them.
  std::vector<DerivedSize> derivedSizes;
  const Value* staleWeight = nullptr;  ///< A weight that a member reads after a dropped node has written to it.
  std::vector<std::string> warnings;   ///< To log if the cut is made.
};

/// Sets the members, and the outputs that the ends give.
absl::Status findMembers(Extraction& extraction);

/// Runs `findMembers` and all steps below but `newOutputs`. The region must be in the main graph.
absl::Status planCut(Extraction& extraction);

/// Makes the planned cut, and returns what is left.
Region commitCut(Extraction& extraction);

// What comes in.

/// `ends` and all that they need, except by way of the cuts.
NodeSet ancestorsUpToCuts(Extraction& extraction, NodeSet ends);

/// Sorts out what the members read from outside. A value that does not depend on the model's inputs is computed as
/// before. The others become inputs.
void findInputs(Extraction& extraction);

/// Drops from the inputs each number that the region can work out: a size of an input tensor, or arithmetic on numbers.
void deriveSizes(Extraction& extraction);

/// Keeps the assertions about values that stay. They also tell the framework the ranges of sizes that depend on data.
void keepAssertions(Extraction& extraction);

/// Keeps the calls that set up the model's state, if a node that stays uses it.
void keepInitialisers(Extraction& extraction);

// What goes out.

/// The nodes that write in place to those ends that are outputs of the model. The caller gets such an end after all
/// those writes, as before. Any other end has the content that its own node gave it.
Bound writersOfGraphOutputs(Extraction& extraction);

/// Appends to the outputs what else the rest of the model needs from the region, as for a merged operator.
void addSideOutputs(Extraction& extraction);

/// Refuses a new output that views a buffer which the region updates. The caller would get the updated content.
absl::Status checkUpdatesSpareOutputs(Extraction& extraction);

/// The arguments of the new `return`: the updates of the buffers that the region still reads and computes, and then the
/// region's outputs.
std::vector<Argument> newOutputs(Extraction& extraction);

// What forbids the cut.

/// Fails if a write in place would give another result, now that the inputs arrive as separate tensors and the outputs
/// are read after the last node.
absl::Status checkWrites(Extraction& extraction);

/// Fails if nothing reads a cut, or if storage that is written would arrive both through a cut and around it.
absl::Status checkCuts(Extraction& extraction);

/// Fails if the dialect cannot take one of the inputs or return one of the outputs.
absl::Status checkInterface(const Extraction& extraction);

/// Asks the dialect whether what is kept can run without the rest.
absl::Status checkAsRegion(Extraction& extraction);

/// Fails if a member addresses the storage behind a view that becomes an input, and so loses that storage.
absl::Status checkStorageReaders(Extraction& extraction);

}  // namespace graphmatch
