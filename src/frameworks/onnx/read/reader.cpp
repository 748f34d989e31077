#include "base/log.h"
#include "base/malformed.h"
#include "dialect/semantics.h"
#include "dialect/signature.h"
#include "frameworks/onnx/dialect/types.h"
#include "frameworks/onnx/file/message_walk.h"
#include "frameworks/onnx/onnx.h"
#include "frameworks/onnx/read/graph_reader.h"

namespace graphmatch::onnx {
namespace {

ModelInfo infoOf(const SourceFile& file) {
  const std::string_view message = file.bytes.view();
  const std::string producer = cat(textField(message, pb::Model::kProducerFieldNumber), ' ',
                                   textField(message, pb::Model::kProducerVersionFieldNumber));
  ModelInfo info{.format = Format::Onnx,
                 .dialect = Dialect::Onnx,
                 .formatVersion = file.statesIrVersion() ? cat("IR ", file.irVersion) : "no IR version",
                 .producer = std::string(trim(producer)),
                 .opsets = readOpsets(message, pb::Model::kOpsetFieldNumber),
                 .functional = true};
  if (file.predates(kIrWithOpsets)) info.opsets.emplace("", 1);
  for (const std::string_view bytes : repeatedField(message, pb::Model::kMetadataFieldNumber)) {
    const Entry entry = Entry::read(bytes);
    info.properties.emplace_back(entry.key, entry.value);
  }
  return info;
}

/// Notes the names that the training information takes from the main graph. Returns those that it assigns to.
ViewSet readTraining(const ScannedGraph& main, GraphScanner& scanner, SourceFile& file) {
  ViewSet trained;
  const auto noteBindings = [&](std::string_view training, int number) {
    for (const std::string_view binding : repeatedField(training, number)) trained.insert(Entry::read(binding).key);
  };
  for (const std::string_view training : repeatedField(file.bytes.view(), pb::Model::kTrainingFieldNumber)) {
    const ScannedGraph algorithm = scanner.graph(textField(training, pb::Training::kAlgorithmFieldNumber));
    file.trainingNames.insert(file.trainingNames.end(), algorithm.freeNames.begin(), algorithm.freeNames.end());
    noteBindings(training, pb::Training::kInitializedFieldNumber);
    noteBindings(training, pb::Training::kUpdatedFieldNumber);
  }
  for (const ScannedGraph::Item& initializer : main.initializers) {
    if (trained.contains(initializer.name)) file.trainingNames.push_back(initializer.name);
  }
  return trained;
}

/// Warns of each operator in `function` that differs between its own `imports` and those of the model.
void warnOfOtherVersion(const Graph& function, const Opsets& imports) {
  const ModelInfo& info = function.model().info();
  ViewSet named;
  for (const Graph* graph : graphsWithin(function)) {
    for (const Node* node : graph->nodes()) {
      const auto own = imports.find(semanticsOf(info.dialect).names().versionKey(node->op()));
      if (own == imports.end() || own->second == versionFor(info, node->op())) continue;
      const Signature* signature = builtinSignature(info, node->op());
      if (!signature || signature->versions.contains(own->second)) continue;
      if (!named.insert(node->op()).second) continue;
      warn("the function ", quote(function.name()), " imports opset ", own->second, ", where ", printable(node->op()),
           " is not as in the model's, which ONNX forbids; the model's opset counts, as in ONNX Runtime");
    }
  }
}

void readFunction(std::string_view message, GraphScanner& scanner, Model& model, SourceFile& file) {
  const OperatorId id = OperatorId::ofFunction(message);
  Graph& graph = model.createGraph(id.op(), message);
  inContext([&] { return cat("function ", quote(graph.name())); },
            [&] { readGraph(scanner.function(message), graph, file); });
  model.addFunction(graph);
  file.operators.try_emplace(id.op(), id);
  const Opsets imports = readOpsets(message, pb::Function::kOpsetFieldNumber);
  model.info().opsets.insert(imports.begin(), imports.end());
  warnOfOtherVersion(graph, imports);
}

std::string ambiguityOf(const GraphScanner& scanner, const ModelInfo& info) {
  if (const auto name = scanner.definedTwice()) return cat("the value ", quote(*name), " is defined twice");
  return info.opsets.empty() ? "the ONNX model imports no operator set" : "";
}

void warnOfFaults(const SourceFile& file) {
  if (!file.statesIrVersion())
    warn("the ONNX model has no IR version, so runtimes refuse it; an edited copy gets that of its opset");
  if (!file.ambiguity.empty()) warn(file.ambiguity, ", so runtimes refuse the model; it can be viewed, but not edited");
  if (!file.redefinition.empty())
    warn(file.redefinition, " is defined twice, which ONNX forbids; the last definition counts, as in ONNX Runtime");
}

std::unique_ptr<Model> readModel(const Bytes& bytes, const std::filesystem::path& place) {
  const std::string_view message = bytes.view();
  const std::optional<std::string_view> graph = messageField(message, pb::Model::kGraphFieldNumber);
  if (!graph) fail("the file starts like an ONNX model but holds no graph; it may be truncated, or a lone tensor");
  auto file = std::make_unique<SourceFile>();
  for (const Field& field : Fields(*graph)) file->weights.add(bytes, field.whole);
  checkSize(message);
  file->bytes = bytes;
  file->graph = *graph;
  file->irVersion = integerField(message, pb::Model::kIrVersionFieldNumber);
  file->externalData = ExternalData(message, place);

  auto model = std::make_unique<Model>();
  model->info() = infoOf(*file);
  GraphScanner scanner;
  const ScannedGraph main = scanner.graph(*graph);
  readGraph(main, model->graph(), *file, readTraining(main, scanner, *file));
  ViewSet functionNames;
  for (const std::string_view function : repeatedField(message, pb::Model::kFunctionFieldNumber)) {
    readFunction(function, scanner, *model, *file);
    const std::string_view name = model->functions().back()->name();
    if (!functionNames.insert(name).second) file->redefinition = cat("the function ", quote(name));
  }
  // The imports follow the graph, so a file that is cut off just there still parses.
  if (model->info().opsets.empty() && file->statesIrVersion())
    fail("the ONNX model imports no operator set; it may be truncated");
  file->ambiguity = ambiguityOf(scanner, model->info());
  warnOfFaults(*file);
  file->opsets = model->info().opsets;
  model->setEnvelope(std::move(file));
  return model;
}

}  // namespace

bool recognises(std::string_view bytes) {
  // Writers put the IR version first. No text starts with its tag, a backspace.
  if (bytes.starts_with('\x08')) return true;
  // A GraphDef has messages in that field, and to walk them all would page in its weights.
  if (bytes.starts_with('\x0a')) return false;
  const absl::StatusOr<bool> whole = guarded([&]() -> absl::StatusOr<bool> {
    const std::optional<std::string_view> graph = messageField(bytes, pb::Model::kGraphFieldNumber);
    if (!graph) return false;
    if (integerField(bytes, pb::Model::kIrVersionFieldNumber) > 0) return true;
    // Any Protobuf message may have a field of that number, so look further.
    const std::vector<std::string_view> outputs = repeatedField(*graph, pb::Graph::kOutputFieldNumber);
    return !outputs.empty() && !declaredName(outputs.front()).empty();
  });
  return whole.value_or(false);
}

absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& bytes, const std::filesystem::path& place) {
  return guarded(corruptModel, [&]() -> absl::StatusOr<std::unique_ptr<Model>> {
    std::unique_ptr<Model> model = readModel(bytes, place);
    inferTypes(*model);
    model->markUnedited();
    return model;
  });
}

}  // namespace graphmatch::onnx
