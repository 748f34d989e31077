#include "frameworks/tflite/write/metadata.h"

#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "frameworks/tflite/write/versions.h"

namespace graphmatch::tflite {
namespace {

constexpr std::string_view kPayloadMarker = "buffer_location";

/// `stated` is a release such as `2.9.0`, padded with NULs.
Bytes raisedRuntimeVersion(const Bytes& stated, const std::vector<OperatorCode>& newCodes) {
  constexpr size_t kPaddedSize = 16;
  const std::vector<std::string_view> parts = split(stated.view().substr(0, stated.view().find('\0')), '.');
  Release old = {};
  for (size_t i = 0; i < std::min(parts.size(), old.size()); ++i) old.at(i) = parseInt(parts[i]).value_or(0);
  Release needed = old;
  for (const OperatorCode& code : newCodes) {
    if (code.builtin != kCustomCode) needed = std::max(needed, releaseWith(code.builtin, code.version));
  }
  if (needed == old) return stated;
  std::string text = join(needed, ".");
  text.resize(std::max(text.size(), kPaddedSize));
  return Bytes(std::move(text));
}

bool areAsBefore(const std::vector<Port>& ports, size_t oldCount) {
  for (size_t i = 0; i < ports.size(); ++i) {
    if (ports[i].oldPosition != i) return false;
  }
  return ports.size() == oldCount;
}

/// `side` is `input` or `output`. A port that stays keeps its description, and a new one has an empty one.
void mendDescriptions(Record& subgraph, std::string_view side, const std::vector<Port>& ports) {
  const std::string list = cat(side, "_tensor_metadata");
  const std::vector<Table> old = subgraph.old().tables(list);
  std::vector<Record> descriptions;
  for (const Port& port : ports) {
    const bool isDescribed = port.oldPosition && *port.oldPosition < old.size();
    descriptions.push_back(isDescribed ? Record(old[*port.oldPosition]) : Record("Opaque"));
  }
  if (!old.empty()) subgraph.setTables(list, std::move(descriptions));
  subgraph.clear(cat(side, "_process_units"));
  subgraph.clear(cat(side, "_tensor_groups"));
}

/// TFLITE_METADATA is a FlatBuffer of its own, which describes the first subgraph's inputs and outputs by position.
Bytes mendedModelDescription(const Bytes& stated, const EntryPoint& first, const SourceFile& source) {
  if (first.oldIndex != 0) fail("it describes a subgraph that is gone");
  const bool keepsInputs = areAsBefore(first.inputs, source.subgraphs[0].table.integers("inputs").size());
  const bool keepsOutputs = areAsBefore(first.outputs, source.subgraphs[0].table.integers("outputs").size());
  if (keepsInputs && keepsOutputs) return stated;
  const Bytes old{std::string(stated.view())};
  Record root(verifyFlatBuffer(old, "ModelMetadata").root);
  const std::vector<Table> subgraphs = root.old().tables("subgraph_metadata");
  if (subgraphs.empty()) return stated;
  Record subgraph(subgraphs[0]);
  if (!keepsInputs) mendDescriptions(subgraph, "input", first.inputs);
  if (!keepsOutputs) mendDescriptions(subgraph, "output", first.outputs);
  root.setTables("subgraph_metadata", {subgraph});
  FlatFile file(old);
  if (!file.finish(root, "M001")) fail("it is too large");
  StringOutput out;
  orFail(file.write(out));
  return Bytes(out.take());
}

/// Throws Failure to say why the entry has to go.
Bytes mendedEntry(std::string_view name, const Bytes& stated, const EntryPoint& first, const WriteState& state) {
  if (name == "min_runtime_version") return raisedRuntimeVersion(stated, state.newCodes());
  if (name == "TFLITE_METADATA") return mendedModelDescription(stated, first, state.source());
  if (isAmong(name, "OfflineMemoryAllocation model_control_dependencies debug_metadata"))
    fail("it goes by the numbers of tensors or operators, which the edit changes");
  return stated;
}

Bytes bytesOfBuffer(int64_t index, const SourceFile& source) {
  const std::shared_ptr<const BufferStorage>& storage = source.bufferAt(index);
  return storage ? storage->bytes() : Bytes();
}

}  // namespace

void setMetadata(Record& root, const EntryPoint& first, WriteState& state) {
  const SourceFile& source = state.source();
  const auto bufferWith = [&](const Bytes& content, int64_t oldIndex) {
    const bool isInPlace = state.form().keepsOldBytes && content.data() == bytesOfBuffer(oldIndex, source).data();
    return isInPlace ? oldIndex : state.addInnerBuffer(content);
  };
  std::vector<Record> entries;
  bool marksPayloads = false;
  for (const Table& old : source.root.tables("metadata")) {
    const std::string_view name = old.bytes("name");
    marksPayloads = marksPayloads || name == kPayloadMarker;
    if (name == "OfflineMemoryAllocation" && state.hasCustomOperator())
      fail(
          "the model's memory is planned offline, and a custom operator may rely on that plan; edit the model before "
          "it is compiled");
    const Bytes stated = bytesOfBuffer(old.integer("buffer"), source);
    const auto content = guarded([&]() -> absl::StatusOr<Bytes> { return mendedEntry(name, stated, first, state); });
    if (content.ok()) {
      entries.emplace_back(old).setInteger("buffer", bufferWith(*content, old.integer("buffer")));
    } else {
      state.warnings.push_back(cat("the metadata ", quote(name), " is left out: ", messageOf(content.status())));
    }
  }
  if (state.form().hasPayloads && !marksPayloads) {
    Record& marker = entries.emplace_back("Metadata");
    marker.setBytes("name", kPayloadMarker);
    marker.setInteger("buffer", state.addInnerBuffer(Bytes("outside flatbuffers")));
  }
  if (source.root.has("metadata") || !entries.empty()) root.setTables("metadata", std::move(entries));
  std::vector<int64_t> unnamed = source.root.integers("metadata_buffer");
  for (int64_t& index : unnamed) index = bufferWith(bytesOfBuffer(index, source), index);
  if (!unnamed.empty()) root.setIntegers("metadata_buffer", unnamed);
}

}  // namespace graphmatch::tflite
