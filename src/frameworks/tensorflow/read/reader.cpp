#include <algorithm>
#include <filesystem>

#include "base/encoding.h"
#include "base/malformed.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/control_flow.h"
#include "frameworks/tensorflow/dialect/types.h"
#include "frameworks/tensorflow/read/library.h"
#include "frameworks/tensorflow/read/meta_graph.h"
#include "frameworks/tensorflow/read/variable_reader.h"
#include "frameworks/tensorflow/tensorflow.h"
#include "frameworks/tensorflow/text/text_format.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

/// A GraphDef declares no outputs. Callers are taken to fetch the nodes that nothing reads, apart from the loose ends
/// of conditionals and loops. They also fetch any unread result of a function, such as that of a merged operator.
void guessOutputs(Graph& graph, const GraphReader& reader, const SourceFile& file) {
  std::vector<Argument> outputs;
  std::vector<Argument> kept;
  std::vector<Argument> exits;
  for (const Node* node : reader.nodesInFileOrder()) {
    const bool callsFunction = file.functions.contains(node->op()) || !calleeOf(*node).empty();
    if (!isUnread(*node) && !callsFunction) continue;
    if (isLooseEnd(*node)) {
      if (steeringOf(node->op()) == Steering::Exit) exits.push_back(Argument::positional(node->result()));
    } else if ((callsFunction || !node->operands().empty()) && !isToken(*node->result())) {
      for (Value* result : node->results()) {
        if (result->useCount() == 0) outputs.push_back(Argument::positional(result));
      }
    } else if (node->result()->role() != Role::Input && isUnread(*node)) {
      kept.push_back(waitFor(node->result(), kKept));
    }
  }
  if (outputs.empty()) outputs = exits;
  outputs.insert(outputs.end(), kept.begin(), kept.end());
  graph.setArguments(graph.returnNode(), outputs);
}

/// What TensorFlow and Keras put beside the graph. Anything else in the folder may be the user's own.
std::vector<std::filesystem::path> companionsIn(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> found;
  for (const char* name : {"assets", "assets.extra", "debug", "fingerprint.pb", "keras_metadata.pb", "variables"}) {
    std::error_code missing;
    if (std::filesystem::exists(folder / name, missing)) found.emplace_back(name);
    using Walk = std::filesystem::recursive_directory_iterator;
    for (Walk walk(folder / name, missing); !missing && walk != Walk(); walk.increment(missing)) {
      std::error_code broken;
      if (walk->is_regular_file(broken) || walk->is_directory(broken))
        found.push_back(walk->path().lexically_relative(folder));
    }
  }
  std::ranges::sort(found);
  return found;
}

void describeSavedModel(ModelInfo& info, std::string_view metaGraph) {
  const std::string_view about = contentOf(metaGraph, meta_graph::kInfo);
  const std::string_view release = textField(about, meta_info::kRelease);
  if (!release.empty()) info.producer = cat("TensorFlow ", release);
  info.properties.emplace_back("tags", join(repeatedField(about, meta_info::kTag), ","));
  std::vector<Entry> signatures = mapField(metaGraph, meta_graph::kSignature);
  std::erase_if(signatures, [](const Entry& signature) { return signature.key.starts_with("__"); });
  info.properties.emplace_back("signatures",
                               join(signatures, ", ", [](const Entry& signature) { return signature.key; }));
}

void readGraphs(Model& model, SourceFile& file) {
  for (const Field& field : Fields(file.graphDef)) file.constants.add(file.binary, field.whole);
  ReadState state{model, file, integerField(contentOf(file.graphDef, graph_def::kVersions), versions::kProducer)};
  model.info().formatVersion = cat("GraphDef ", state.producer);
  state.counter.addGraphDef(file.graphDef);
  readLibrary(state);
  std::vector<NodeDef> nodes = state.nodesIn(file.graphDef, graph_def::kNode);
  for (const NodeDef& node : nodes) file.nodeNames.insert(node.name);
  const GraphReader reader(state, model.graph(), {}, std::move(nodes), edgesOfSignatures(file.metaGraph));
  if (model.info().format != Format::SavedModel) {
    guessOutputs(model.graph(), reader, file);
    return inferTypes(model);
  }
  describeSavedModel(model.info(), file.metaGraph);
  readInterface(state, reader);
  inferTypes(model);
  readVariables(state, reader);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source, Format format) {
  auto model = std::make_unique<Model>();
  model->info().format = format;
  model->info().dialect = Dialect::Tensorflow;
  auto envelope = std::make_unique<SourceFile>();
  SourceFile& file = *envelope;
  model->setEnvelope(std::move(envelope));

  const bool isSavedModel = format == Format::SavedModel;
  const std::string_view type = isSavedModel ? "SavedModel" : "GraphDef";
  const absl::Status status = guarded(corruptModel, [&] {
    file.bytes = source.bytes;
    const bool isTextual = format == Format::GraphDefText || (isSavedModel && !source.bytes.view().starts_with('\x08'));
    if (isTextual) {
      file.text = Bytes(decodeText(source.bytes.view()));
      source.bytes.releasePages();
      checkTextLimits(file.text.view());
    }
    file.binary = isTextual ? Bytes(binaryOfText(file.text.view(), type)) : source.bytes;
    if (file.binary.empty()) fail("the file is empty; export or download the model again");
    file.graphDef = model->keep(file.binary);
    if (isSavedModel) {
      file.metaGraph = chooseMetaGraph(file.graphDef, source.program);
      file.graphDef = contentOf(file.metaGraph, meta_graph::kGraph);
      std::error_code missing;
      if (std::filesystem::is_regular_file(source.path, missing))
        file.folder = std::filesystem::absolute(source.path, missing).parent_path();
      if (!file.folder.empty()) file.companions = companionsIn(file.folder);
    }
    readGraphs(*model, file);
    return absl::OkStatus();
  });
  if (!status.ok()) return file.text.empty() ? status : locatedInText(status, file.text.view(), type);
  model->markUnedited();
  return model;
}

}  // namespace graphmatch::tensorflow
