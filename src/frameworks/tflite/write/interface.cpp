#include "frameworks/tflite/write/interface.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "ir/names.h"

namespace graphmatch::tflite {
namespace {

/// Where `value` was among `oldTensors`. One that a rewrite has put in the place of an output is known by its name.
std::optional<size_t> oldPositionOf(const Value& value, size_t position, const std::vector<Table>& oldTensors) {
  const auto isSame = [&](const Table& old) {
    return value.source().empty() ? old.bytes("name") == value.name() : old.reference().data() == value.source().data();
  };
  const auto isNamedAlike = [&](const Table& old) { return old.bytes("name") == value.name(); };
  if (position < oldTensors.size() && (isSame(oldTensors[position]) || isNamedAlike(oldTensors[position])))
    return position;
  const auto found = std::find_if(oldTensors.begin(), oldTensors.end(), isSame);
  return found == oldTensors.end() ? std::nullopt : std::optional<size_t>(found - oldTensors.begin());
}

std::vector<Port> portsOf(const std::vector<Value*>& values, const std::vector<int64_t>& indices,
                          std::optional<size_t> oldSubgraph, std::string_view side, const SourceFile& source) {
  std::vector<Table> oldTensors;
  if (oldSubgraph) {
    for (const int64_t index : source.subgraphs[*oldSubgraph].table.integers(side))
      oldTensors.push_back(source.tensorAt(*oldSubgraph, index));
  }
  std::vector<Port> ports;
  ports.reserve(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    ports.push_back({values[i], indices[i], oldPositionOf(*values[i], i, oldTensors)});
  return ports;
}

void mendSide(Record& signature, std::string_view side, const std::vector<Port>& ports, const Table& oldSubgraph) {
  const std::vector<int64_t> oldIndices = oldSubgraph.integers(side);
  absl::flat_hash_map<int64_t, int64_t> newIndices;
  for (const Port& port : ports) {
    if (port.oldPosition) newIndices.emplace(oldIndices[*port.oldPosition], port.index);
  }
  UniqueNames names;
  std::vector<Record> entries;
  for (const Table& old : signature.old().tables(side)) {
    const auto kept = newIndices.find(old.integer("tensor_index"));
    if (kept == newIndices.end()) continue;
    names.reserve(old.bytes("name"));
    entries.emplace_back(old).setInteger("tensor_index", kept->second);
  }
  for (const Port& port : ports) {
    if (port.oldPosition) continue;
    Record& entry = entries.emplace_back("TensorMap");
    entry.setBytes("name",
                   names.claim(port.value->name().empty() ? side.substr(0, side.size() - 1) : port.value->name()));
    entry.setInteger("tensor_index", port.index);
  }
  signature.setTables(side, std::move(entries));
}

}  // namespace

EntryPoint entryPointOf(const Graph& graph, int64_t index, const WrittenSubgraph& written, const SourceFile& source) {
  std::vector<Value*> inputs = graph.inputs();
  std::erase_if(inputs, std::mem_fn(&Value::isWeight));
  const std::vector<Value*> outputs(graph.outputs().begin(), graph.outputs().end());
  const std::optional<size_t> oldIndex = source.indexOf(graph);
  return {index, oldIndex, portsOf(inputs, written.inputs, oldIndex, "inputs", source),
          portsOf(outputs, written.outputs, oldIndex, "outputs", source)};
}

std::vector<Record> signaturesOf(const std::vector<EntryPoint>& entryPoints, const SourceFile& source) {
  std::vector<Record> signatures;
  for (const Table& old : source.root.tables("signature_defs")) {
    const auto oldIndex = static_cast<size_t>(old.integer("subgraph_index"));
    const auto isOfIt = [&](const EntryPoint& entryPoint) { return entryPoint.oldIndex == oldIndex; };
    const auto entryPoint = std::find_if(entryPoints.begin(), entryPoints.end(), isOfIt);
    if (entryPoint == entryPoints.end()) continue;
    Record& signature = signatures.emplace_back(old);
    signature.setInteger("subgraph_index", entryPoint->index);
    mendSide(signature, "inputs", entryPoint->inputs, source.subgraphs[oldIndex].table);
    mendSide(signature, "outputs", entryPoint->outputs, source.subgraphs[oldIndex].table);
  }
  return signatures;
}

}  // namespace graphmatch::tflite
