#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/encoding.h"
#include "base/failure.h"
#include "frameworks/caffe/caffe.h"
#include "frameworks/caffe/dialect/blobs.h"
#include "frameworks/caffe/dialect/types.h"
#include "frameworks/caffe/file/params.h"
#include "frameworks/caffe/read/blob_reader.h"
#include "frameworks/caffe/read/doubts.h"
#include "frameworks/caffe/read/merged_layers.h"
#include "frameworks/caffe/read/visible_writes.h"
#include "graphmatch/base/messages.h"
#include "ir/names.h"
#include "ir/waiting.h"

namespace graphmatch::caffe {
namespace {

ReadLayer::Kind kindOfLayer(const Layer& layer, const NetState& state) {
  if (!layer.selection.selects(state)) return ReadLayer::Kind::Filtered;
  return layer.type == "Input" ? ReadLayer::Kind::Input : ReadLayer::Kind::Call;
}

void classifyLayers(SourceFile& file) {
  for (const Layer& layer : file.net.layers) {
    file.layerPositions[layer.field.body().data()] = file.layers.size();
    file.layers.push_back(
        {.text = &layer, .kind = kindOfLayer(layer, file.net.inference), .selection = layer.selection});
  }
  // Helpers are written last.
  for (auto layer = file.layers.rbegin(); layer != file.layers.rend(); ++layer) {
    if (layer->kind == ReadLayer::Kind::Filtered) continue;
    if (!layer->text->isHelper()) break;
    layer->kind = ReadLayer::Kind::Helper;
  }
  findStandIns(file);
  for (const ReadLayer& layer : file.layers) {
    std::string rules = layer.selection.spell();
    if (!rules.empty()) file.rules[layer.text->field.body().data()] = std::move(rules);
  }
}

/// Builds the graph of the layers that inference runs. Their wiring has been checked.
class NetReader {
 public:
  NetReader(SourceFile& file, Model& model)
      : file_(file), model_(model), graph_(model.graph()), operators_(model), blobReader_(file, graph_) {}

  void read() {
    addInputs(file_.net.inputs);
    for (ReadLayer& layer : file_.layers) readLayer(layer);
    setOutputs();
    markVisibleWrites(graph_, file_);
    for (const PendingMerge& merge : merges_) completeMerge(merge);
    blobReader_.warnOfMissing();
  }

 private:
  void readLayer(ReadLayer& layer) {
    const Layer& text = *layer.text;
    if (layer.kind == ReadLayer::Kind::Filtered) return pinBlobsOf(layer);
    if (layer.kind == ReadLayer::Kind::Helper) return readHelper(text);
    if (layer.kind == ReadLayer::Kind::Input) return addInputs(inputsOfLayer(text), text.field.body());
    if (layer.isStandIn) return readStandIn(layer);
    if (text.type != "Parameter") return readCall(layer);
    define(blobReader_.weightOfParameter(layer));
  }

  void define(Value* value) {
    blobs_[value->name()] = value;
    defined_.push_back(value);
  }

  /// A blob that is not there is the top of a data layer of another phase.
  Value* consume(const std::string& name) {
    if (!blobs_.contains(name)) {
      addInputs({{name}});
      file_.borrowsInputs = true;
    }
    consumed_.insert(blobs_[name]);
    return blobs_[name];
  }

  Value* readBlob(const std::string& name) {
    Value* value = consume(name);
    const bool isWithinMerged =
        !members_.empty() && value->role() == Role::Result && !precedes(value->producer(), members_[0]);
    if (!isWithinMerged && writtenElsewhere_.erase(name) > 0) pin(value);
    return value;
  }

  size_t pin(Value* value) {
    const auto [entry, isNew] = pinPositions_.try_emplace(value, pins_.size());
    if (isNew) pins_.push_back(value);
    return entry->second;
  }

  /// What the layer reads is pinned now. What it writes is pinned where the graph reads a blob of that name next.
  void pinBlobsOf(ReadLayer& layer) {
    for (const std::string& name : layer.text->bottoms) {
      if (const auto blob = blobs_.find(name); blob != blobs_.end()) layer.pins.push_back(pin(blob->second));
    }
    writtenElsewhere_.insert(layer.text->tops.begin(), layer.text->tops.end());
  }

  void addInputs(const std::vector<DeclaredInput>& inputs, std::string_view source = {}) {
    for (const DeclaredInput& input : inputs)
      define(graph_.addInput({input.name, model_.intern(Type::tensor(DType::F32, input.shape)), source}));
  }

  /// A Silence keeps blobs from being outputs, and a Split makes one of a blob that is read.
  void readHelper(const Layer& layer) {
    for (const std::string& name : layer.bottoms) consume(name);
    if (layer.tops.empty()) return;
    Value* value = blobs_.at(layer.bottoms[0]);
    blobs_[layer.tops[0]] = value;
    copiedOutputs_.insert(value);
    if (value->role() == Role::Result && !pinPositions_.contains(value)) graph_.setName(value, layer.tops[0]);
  }

  Node* draftLayer(const Layer& layer, std::span<const Argument> arguments) {
    const Type* type = model_.intern(Type::tensor(DType::F32, std::nullopt));
    std::vector<ValueSpec> results;
    results.reserve(layer.tops.size());
    for (const std::string& top : layer.tops) results.push_back({top, type});
    const std::string_view source = layer.field.body();
    // A layer with rules gets no scope: merging layers of several scopes drops the metadata, by which rules are found.
    const Scope* scope = file_.rules.contains(source.data()) ? nullptr : scopeOfPath(model_, layer.name);
    const Origin origin{.scope = scope, .metadata = source};
    return graph_.draft({.op = layer.type,
                         .name = layer.name,
                         .arguments = arguments,
                         .results = results,
                         .origin = model_.intern(origin),
                         .source = source});
  }

  void insertOperands(Node& draft, size_t position, std::span<Value* const> values) {
    std::vector<Argument> arguments(draft.arguments().begin(),
                                    draft.arguments().begin() + static_cast<ptrdiff_t>(position));
    for (Value* value : values) arguments.push_back(Argument::positional(value));
    arguments.insert(arguments.end(), draft.arguments().begin() + static_cast<ptrdiff_t>(position),
                     draft.arguments().end());
    graph_.setArguments(&draft, arguments);
  }

  void readCall(ReadLayer& layer) {
    const Layer& text = *layer.text;
    const BlobLayout* layout = blobLayoutOf(text.type);
    if (layout && text.bottoms.empty()) text.fail("it needs a bottom");
    // The weights of a stock layer have fixed positions, so further bottoms go elsewhere.
    size_t positions = text.bottoms.size();
    if (layout) positions = layout->firstMayBeBottom ? 2 : 1;
    if (layout && layout->firstMayBeBottom && text.bottoms.size() > 2) text.fail("it takes at most two bottoms");
    std::vector<Argument> arguments;
    std::vector<Term> moreInputs;
    for (const std::string& bottom : text.bottoms) {
      const Term value = Term::value(readBlob(bottom));
      if (arguments.size() < positions) {
        arguments.push_back(Argument::positional(value));
      } else {
        moreInputs.push_back(value);
      }
    }
    const size_t bottoms = arguments.size();
    if (!moreInputs.empty()) arguments.push_back(Argument::keyword(kMoreInputs, Term::list(moreInputs)));
    Params params;
    params.readLayer(text.field.fields(), text.type);
    arguments.insert(arguments.end(), params.arguments().begin(), params.arguments().end());

    Node* node = draftLayer(text, arguments);
    const std::vector<Value*> weights = blobReader_.weightsOf(layer, *node);
    if (!weights.empty()) insertOperands(*node, bottoms, weights);
    graph_.insert(node);
    if (layer.selection != text.selection) members_.push_back(node);
    refineResults(*node, operators_);
    for (Value* result : node->results()) define(result);
  }

  /// Its members have just been read. They stay in the main graph until the whole net has been.
  void readStandIn(ReadLayer& layer) {
    const Layer& text = *layer.text;
    PendingMerge merge{.members = std::exchange(members_, {})};
    for (const std::string& top : text.tops) merge.outputs.push_back(blobs_.at(top));

    const std::string paramsText = paramsOfStandIn(text);
    Params params;
    params.readMessage(prototext::Fields(paramsText));
    merge.standIn = draftLayer(text, params.arguments());
    std::vector<Value*> operands = inputsOfMembers(text, merge.members);
    for (Value* weight : blobReader_.weightsOf(layer, *merge.standIn)) operands.push_back(weight);
    insertOperands(*merge.standIn, 0, operands);
    graph_.insert(merge.standIn);
    merges_.push_back(std::move(merge));
  }

  void setOutputs() {
    std::vector<Argument> outputs;
    for (Value* value : defined_) {
      if (!consumed_.contains(value) || copiedOutputs_.contains(value)) outputs.push_back(Argument::positional(value));
    }
    for (Value* value : pins_) outputs.push_back(waitFor(value));
    graph_.setArguments(graph_.returnNode(), outputs);
    file_.pinCount = pins_.size();
    file_.inputs = inputPortsOf(graph_);
    file_.outputs = outputNamesOf(graph_);
  }

  SourceFile& file_;
  Model& model_;
  Graph& graph_;
  Operators operators_;
  BlobReader blobReader_;
  ViewMap<Value*> blobs_;  // What each name holds so far.
  std::vector<Value*> defined_;
  absl::flat_hash_set<const Value*> consumed_;
  absl::flat_hash_set<const Value*> copiedOutputs_;
  std::vector<Value*> pins_;
  absl::flat_hash_map<const Value*, size_t> pinPositions_;
  ViewSet writtenElsewhere_;
  std::vector<Node*> members_;  // Of the merged operator whose stand-in comes next.
  std::vector<PendingMerge> merges_;
};

void describeFile(const SourceFile& file, ModelInfo& info) {
  if (file.net.isV1()) info.formatVersion = "V1";
  if (!file.net.name.empty()) info.properties.emplace_back("name", file.net.name);
  const std::string weights = file.weightsPath.filename().string();
  info.properties.emplace_back("weights file", file.weights ? weights : "none");
  const auto filtered = std::ranges::count(file.layers, ReadLayer::Kind::Filtered, &ReadLayer::kind);
  if (filtered > 0) info.properties.emplace_back("layers of other phases", cat(filtered));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& text, const std::optional<Bytes>& weights,
                                            const std::filesystem::path& textPath,
                                            const std::filesystem::path& weightsPath) {
  return guarded([&]() -> absl::StatusOr<std::unique_ptr<Model>> {
    auto model = std::make_unique<Model>();
    model->info().format = Format::Caffe;
    model->info().dialect = Dialect::Caffe;
    auto file = std::make_unique<SourceFile>();
    file->raw = text;
    file->textPath = textPath;
    file->weightsPath = weightsPath;
    file->net = NetText::parse(model->keep(Bytes(decodeText(text.view()))));
    if (file->net.layers.empty() && file->net.inputs.empty()) return invalid("this net has no layers");
    warnOfDoubts(*file);
    file->net.checkWiring(file->net.inference);
    if (weights) {
      absl::StatusOr<WeightsFile> opened =
          guarded([&]() -> absl::StatusOr<WeightsFile> { return WeightsFile(*weights); });
      if (!opened.ok()) return badWeightsFile(*file, opened.status());
      file->weights.emplace(*std::move(opened));
    }
    classifyLayers(*file);
    NetReader(*file, *model).read();
    describeFile(*file, model->info());
    model->setEnvelope(std::move(file));
    model->markUnedited();
    return model;
  });
}

}  // namespace graphmatch::caffe
