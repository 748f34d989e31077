#include <algorithm>

#include "base/failure.h"
#include "frameworks/tflite/dialect/types.h"
#include "frameworks/tflite/file/tensor_type.h"
#include "frameworks/tflite/read/counting.h"
#include "frameworks/tflite/read/graph_reader.h"
#include "frameworks/tflite/tflite.h"

namespace graphmatch::tflite {
namespace {

size_t subgraphOfSignature(const SourceFile& file, std::string_view key) {
  std::vector<std::string_view> keys;
  for (const Table& signature : file.root.tables("signature_defs")) {
    if (signature.bytes("signature_key") == key) return signature.integer("subgraph_index");
    keys.push_back(signature.bytes("signature_key"));
  }
  fail("has no signature ", quote(key), keys.empty() ? "" : cat("; there are ", printable(join(keys, ", "))));
}

std::string namesIn(const std::vector<Table>& tables) {
  return join(tables, ", ", [](const Table& table) { return table.bytes("name"); });
}

void describe(const SourceFile& file, ModelInfo& info) {
  info.format = Format::Tflite;
  info.dialect = Dialect::Tflite;
  info.formatVersion = cat("schema ", kSchemaVersion);
  info.producer = file.root.bytes("description");
  for (const Table& signature : file.root.tables("signature_defs")) {
    info.properties.emplace_back(
        cat("signature ", signature.bytes("signature_key")),
        cat('(', namesIn(signature.tables("inputs")), ") -> (", namesIn(signature.tables("outputs")), ')'));
    const std::string_view key = signature.bytes("signature_key");
    if (!key.empty() && std::cmp_not_equal(signature.integer("subgraph_index"), file.mainSubgraph))
      info.otherPrograms.emplace_back(key);
  }
  const std::vector<Table> metadata = file.root.tables("metadata");
  for (const Table& entry : metadata) file.bufferAt(entry.integer("buffer"));  // Checks the index.
  if (!metadata.empty()) info.properties.emplace_back("metadata", namesIn(metadata));
  if (file.zip) info.properties.emplace_back("files", join(file.zip->entries(), ", ", std::mem_fn(&ZipEntry::name)));
}

void notePortNames(const SourceFile& file, ModelInfo& info) {
  for (const Table& signature : file.root.tables("signature_defs")) {
    if (std::cmp_not_equal(signature.integer("subgraph_index"), file.mainSubgraph)) continue;
    for (const std::string_view side : {"inputs", "outputs"}) {
      for (const Table& entry : signature.tables(side)) {
        const Table& tensor = file.tensorAt(file.mainSubgraph, entry.integer("tensor_index"));
        info.portNames.emplace(entry.bytes("name"), tensor.bytes("name"));
      }
    }
  }
}

std::string describeSignature(const Table& signature, const SourceFile& file) {
  const size_t subgraph = signature.integer("subgraph_index");
  if (subgraph == file.mainSubgraph) return "the main graph";
  const auto describePort = [&](const Table& entry) {
    return cat(entry.bytes("name"), '=', file.tensorAt(subgraph, entry.integer("tensor_index")).bytes("name"));
  };
  return cat(file.subgraphs[subgraph].table.bytes("name"), '(', join(signature.tables("inputs"), ", ", describePort),
             ") -> (", join(signature.tables("outputs"), ", ", describePort), ')');
}

void noteConventions(const SourceFile& file, ModelInfo& info) {
  auto& conventions = info.conventions;
  for (const Table& signature : file.root.tables("signature_defs"))
    conventions[cat("the signature ", quote(signature.bytes("signature_key")))] = describeSignature(signature, file);
  size_t count = 0;
  for (size_t subgraph = 0; subgraph < file.subgraphs.size(); ++subgraph) {
    for (const Table& op : file.subgraphs[subgraph].table.tables("operators")) {
      for (const int64_t index : op.integers("intermediates")) {
        if (index < 0) continue;
        conventions[cat("intermediate ", count++)] = typeOfTensor(file.tensorAt(subgraph, index), file).toString();
      }
    }
  }
}

/// A rewrite keeps only the outputs of a graph, so those must be all that a signature names.
void checkSignature(const Table& signature, SourceFile& file) {
  const size_t index = signature.integer("subgraph_index");
  for (const std::string_view side : {"inputs", "outputs"}) {
    std::vector<int64_t> listed = file.subgraphs[index].table.integers(side);
    std::sort(listed.begin(), listed.end());
    for (const Table& entry : signature.tables(side)) {
      if (!std::binary_search(listed.begin(), listed.end(), entry.integer("tensor_index")))
        file.obstacle =
            cat("a signature names ", quote(entry.bytes("name")), ", which is not among its subgraph's ", side);
    }
  }
}

bool hasOpenSize(const Model& model) {
  for (size_t id = 0; id < model.valueIdLimit(); ++id) {
    const std::optional<Shape>& shape = model.valueWithId(id)->type().shape;
    if (shape && !std::all_of(shape->begin(), shape->end(), std::mem_fn(&Dim::isKnown))) return true;
  }
  return false;
}

/// The length of the result of WHERE is never known before a run. A file that states it has placeholders for sizes.
bool hasSizeThatCannotBeKnown(const Value& value) {
  const std::optional<Shape>& shape = value.type().shape;
  return value.producer()->op() == "WHERE" && shape && !shape->empty() && shape->front().isStatic();
}

/// Open sizes came with `shape_signature`, but only `has_rank`, which came later, shows that a size is really fixed.
ValueSet valuesWithDoubtfulSizes(const Model& model, const SourceFile& file) {
  bool statesPlaceholders = false;
  for (size_t id = 0; id < model.valueIdLimit() && !statesPlaceholders; ++id)
    statesPlaceholders = hasSizeThatCannotBeKnown(*model.valueWithId(id));
  ValueSet values;
  for (size_t id = 0; id < model.valueIdLimit(); ++id) {
    const Value* value = model.valueWithId(id);
    const Table tensor = file.tableOf(value->source(), "Tensor");
    if (!tensor || value->isWeight()) continue;
    if (statesPlaceholders || (!tensor.has("shape_signature") && tensor.integer("has_rank") == 0)) values.insert(value);
  }
  return values;
}

std::unique_ptr<Model> readModel(const Bytes& bytes, std::string_view signatureKey) {
  auto file = std::make_unique<SourceFile>(bytes);
  if (file->root.integer("version") != kSchemaVersion)
    fail("the model has schema version ", file->root.integer("version"), ", and only ", kSchemaVersion, " exists");
  if (!signatureKey.empty()) file->mainSubgraph = subgraphOfSignature(*file, signatureKey);
  checkLimits(*file);
  auto model = std::make_unique<Model>();
  model->keep(file->bytes);
  describe(*file, model->info());
  ReadState state(*model, *file);
  if (file->mainSubgraph != 0) state.functionFor(0);
  for (const Table& signature : file->root.tables("signature_defs")) {
    const int64_t index = signature.integer("subgraph_index");
    if (std::cmp_not_equal(index, file->mainSubgraph)) state.functionFor(index);

    checkSignature(signature, *file);
  }
  readGraph(model->graph(), state);
  state.readFunctions();
  file->functionCount = model->functions().size();
  ValueSet doubted = valuesWithDoubtfulSizes(*model, *file);
  if (!doubted.empty() || hasOpenSize(*model)) refineTfliteTypes(*model, std::move(doubted));
  notePortNames(*file, model->info());
  noteConventions(*file, model->info());
  model->setEnvelope(std::move(file));
  model->markUnedited();
  return model;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& bytes, std::string_view signature) {
  return guarded([&]() -> absl::StatusOr<std::unique_ptr<Model>> { return readModel(bytes, signature); });
}

}  // namespace graphmatch::tflite
