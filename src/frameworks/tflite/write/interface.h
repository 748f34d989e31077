#pragma once

#include <optional>
#include <vector>

#include "frameworks/tflite/write/subgraph_writer.h"

// What callers see of a subgraph, and the signatures that name it.
namespace graphmatch::tflite {

/// An input or an output.
struct Port {
  const Value* value;
  int64_t index;                      ///< Of its tensor.
  std::optional<size_t> oldPosition;  ///< Among the inputs or the outputs that the file had.
};

struct EntryPoint {
  int64_t index;
  std::optional<size_t> oldIndex;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

EntryPoint entryPointOf(const Graph& graph, int64_t index, const WrittenSubgraph& written, const SourceFile& source);

/// The signatures of `source` whose subgraphs are among `entryPoints`. A port keeps its name there, and a new one gets
/// that of its tensor.
std::vector<Record> signaturesOf(const std::vector<EntryPoint>& entryPoints, const SourceFile& source);

}  // namespace graphmatch::tflite
