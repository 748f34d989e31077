#include <algorithm>

#include <absl/strings/str_replace.h>

#include "base/failure.h"
#include "base/log.h"
#include "frameworks/caffe/caffe.h"
#include "frameworks/caffe/file/params.h"
#include "frameworks/caffe/write/layer_names.h"
#include "frameworks/caffe/write/net_writer.h"
#include "frameworks/caffe/write/weights_writer.h"
#include "graphmatch/base/messages.h"
#include "ir/names.h"
#include "ir/waiting.h"

namespace graphmatch::caffe {
namespace {

/// The names that only layers of other phases give to blobs.
ViewSet blobsOfOtherPhases(const NetPlan& plan) {
  ViewSet names;
  for (const ReadLayer& layer : plan.file.layers) {
    if (layer.kind == ReadLayer::Kind::Filtered && plan.keeps(layer))
      names.insert(layer.text->tops.begin(), layer.text->tops.end());
  }
  for (const ReadLayer& layer : plan.file.layers) {
    if (layer.kind == ReadLayer::Kind::Filtered) continue;
    for (const std::string& top : layer.text->tops) names.erase(top);
  }
  return names;
}

void nameInputLayers(NetPlan& plan) {
  UniqueNames names;
  for (const Step& step : plan.steps) names.reserve(step.name);
  for (const ReadLayer& layer : plan.file.layers) {
    if (!layer.blobs.empty()) names.reserve(layer.text->name);
  }
  for (const Value* input : plan.graph.inputs()) {
    if (input->isWeight()) continue;
    std::string& name = plan.inputLayerNames[input];
    // Caffe aborts if it finds blobs for a layer that takes none.
    const auto findsBlobs = [&] {
      const WeightsFile::Entry* entry = plan.file.weights ? plan.file.weights->find(name) : nullptr;
      return entry && !entry->blobs().empty();
    };
    do name = names.claim(plan.blobNames.at(input));
    while (findsBlobs());
  }
}

NetPlan planNet(const Graph& graph, const SourceFile& file) {
  const bool hasSameInputs = inputPortsOf(graph) == file.inputs;
  const bool keepsPins = waitsOf(*graph.returnNode()).size() == file.pinCount;
  NetPlan plan{.graph = graph, .file = file};
  plan.keepsOtherPhases = hasSameInputs && keepsPins && outputNamesOf(graph) == file.outputs;
  plan.keepsInputs = hasSameInputs && (plan.keepsOtherPhases || !file.borrowsInputs);
  plan.steps = stepsOf(graph, file, hasSameInputs);
  plan.blobNames = nameBlobs(graph, plan.steps, blobsOfOtherPhases(plan));
  std::vector<const ReadLayer*> others;
  for (const ReadLayer& layer : file.layers) {
    if (plan.keeps(layer)) others.push_back(&layer);
  }
  nameLayers(plan.steps, file, others);
  if (!plan.keepsInputs) nameInputLayers(plan);
  return plan;
}

/// Inference, training, and the first few other states that the rules of the file tell of.
std::vector<NetState> statesOf(const NetPlan& plan) {
  constexpr size_t kMostStates = 16;
  const NetState& inference = plan.file.net.inference;
  std::vector<NetState> states = {inference, inference.withStage(kMergedStage)};
  if (!plan.keepsOtherPhases) return states;
  states.push_back({.isTraining = true, .stages = inference.stages});
  for (const Layer& layer : plan.file.net.layers) {
    for (const StateRule& rule : layer.selection.include.empty() ? layer.selection.exclude : layer.selection.include) {
      if (states.size() < kMostStates && std::ranges::count(states, rule.example()) == 0)
        states.push_back(rule.example());
    }
  }
  return states;
}

/// Fails unless each net that Caffe could build from the file can be built from `text` too.
void checkNets(const NetPlan& plan, std::string_view text) {
  const NetText written =
      inContext([] { return "the edited text would not parse"; }, [&] { return NetText::parse(text); });
  for (const NetState& state : statesOf(plan)) {
    const absl::Status status = written.wiringStatus(state);
    if (status.ok() || !plan.file.net.wiringStatus(state).ok()) continue;
    const std::string fault = messageOf(status);
    // The place and the caret are dropped, since they point into a text that is not written.
    const size_t start = fault.find(' ') + 1;
    fail("the edit would break ", state.describe(), ": ", fault.substr(start, fault.find('\n') - start));
  }
}

void warnOfOtherPhases(const NetPlan& plan) {
  const auto filtered = std::ranges::count(plan.file.layers, ReadLayer::Kind::Filtered, &ReadLayer::kind);
  if (filtered == 0 || !plan.graph.model().edited()) return;
  if (plan.keepsOtherPhases) {
    warn("the edit is meant for inference, but other phases and stages share the layers that it changes");
  } else {
    warn("the inputs or outputs changed, so the file loses its ", counted(filtered, "layer"),
         " of other phases and stages");
  }
}

/// Without a .caffemodel, nothing says whether a recurrent layer or that of a fork has weights.
void warnOfLostNames(const NetPlan& plan) {
  if (plan.file.weights || !plan.keepsOtherPhases) return;
  ViewSet names;
  for (const Step& step : plan.steps) names.insert(step.name);
  for (const ReadLayer& layer : plan.file.layers) {
    const Layer& text = *layer.text;
    if (layer.kind != ReadLayer::Kind::Call || layer.isStandIn || stockSignature(text.type)) continue;
    if (names.contains(text.name)) continue;
    return warn("the layer ", quote(text.name),
                " is gone, and Caffe finds weights by name; if it has any, name the .caffemodel with --weights-file");
  }
}

OutputSet::Producer copying(const Bytes& bytes) {
  return [bytes](Output& out) {
    out.stream(bytes);
    return absl::OkStatus();
  };
}

Files encodeEdited(const Graph& graph, const SourceFile& file, bool forceReencode) {
  const NetPlan plan = planNet(graph, file);
  std::string text = writeNet(plan);
  checkNets(plan, text);
  const std::string_view raw = file.raw.view();
  const size_t lineEnd = raw.find('\n');
  if (lineEnd != std::string_view::npos && raw.substr(0, lineEnd).ends_with('\r'))
    text = absl::StrReplaceAll(text, {{"\n", "\r\n"}});

  Files files{.text = Bytes(std::move(text))};
  if (file.weights) {
    const Bytes& source = file.weights->bytes();
    files.fitsSourceWeights = fitsSourceWeights(plan);
    files.copiesSourceWeights = files.fitsSourceWeights && needsAllSourceWeights(plan) && !forceReencode;
    files.weights = copying(source);
    if (!files.copiesSourceWeights)
      files.weights = [rope = encodeWeights(plan), source](Output& out) { return rope.write(out, source); };
  }
  warnOfOtherPhases(plan);
  warnOfLostNames(plan);
  return files;
}

}  // namespace

absl::StatusOr<Files> encode(const Model& model, bool forceReencode) {
  return guarded([&]() -> absl::StatusOr<Files> {
    if (model.info().dialect != Dialect::Caffe || !model.functions().empty())
      return invalid("a .prototxt holds one graph of Caffe's layers");
    const auto* file = model.envelope<SourceFile>();
    if (!file) return encodeEdited(model.graph(), SourceFile(), forceReencode);
    if (model.edited() || forceReencode) return encodeEdited(model.graph(), *file, forceReencode);
    return Files{file->raw, file->weights ? copying(file->weights->bytes()) : nullptr};
  });
}

}  // namespace graphmatch::caffe
