#include "frameworks/tflite/write/interface.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "base/string_map.h"
#include "ir/names.h"

namespace graphmatch::tflite {
namespace {

/// The inputs or the outputs that a subgraph had in its file.
class OldPorts {
 public:
  void add(const Table& tensor) {
    byName_.emplace(tensor.bytes("name"), tensors_.size());
    byAddress_.emplace(tensor.reference().data(), tensors_.size());
    tensors_.push_back(tensor);
  }

  /// Where `value`, which is now at `position`, was. One that a rewrite has put in an output's place goes by its name.
  std::optional<size_t> positionOf(const Value& value, size_t position) const {
    if (position < tensors_.size() && standsFor(value, tensors_[position])) return position;
    if (value.source().empty()) return lookUp(byName_, value.name());
    return lookUp(byAddress_, value.source().data());
  }

 private:
  static bool standsFor(const Value& value, const Table& tensor) {
    const bool isReadFromIt = !value.source().empty() && tensor.reference().data() == value.source().data();
    return isReadFromIt || tensor.bytes("name") == value.name();
  }

  template <typename Map>
  static std::optional<size_t> lookUp(const Map& positions, const typename Map::key_type& key) {
    const auto found = positions.find(key);
    return found == positions.end() ? std::nullopt : std::optional(found->second);
  }

  std::vector<Table> tensors_;
  ViewMap<size_t> byName_;
  absl::flat_hash_map<const void*, size_t> byAddress_;
};

std::vector<Port> portsOf(const std::vector<Value*>& values, const std::vector<int64_t>& indices,
                          std::optional<size_t> oldSubgraph, std::string_view side, const SourceFile& source) {
  OldPorts old;
  if (oldSubgraph) {
    for (const int64_t index : source.subgraphs[*oldSubgraph].table.integers(side))
      old.add(source.tensorAt(*oldSubgraph, index));
  }
  std::vector<Port> ports;
  ports.reserve(values.size());
  for (size_t i = 0; i < values.size(); ++i) ports.push_back({values[i], indices[i], old.positionOf(*values[i], i)});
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
