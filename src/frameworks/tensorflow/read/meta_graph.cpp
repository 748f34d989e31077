#include "frameworks/tensorflow/read/meta_graph.h"

#include <algorithm>
#include <iterator>
#include <set>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/control_flow.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

constexpr std::string_view kDefaultSignature = "serving_default";
constexpr std::string_view kInitSignature = "__saved_model_init_op";
constexpr int kDeepestMention = 8;

std::string joinedInOrder(std::vector<std::string_view> tags) {
  std::ranges::sort(tags);
  return join(tags, ",");
}

std::string tagsOf(std::string_view metaGraph) {
  return joinedInOrder(repeatedField(contentOf(metaGraph, meta_graph::kInfo), meta_info::kTag));
}

/// Adds the names in a TensorInfo: one for a dense tensor, and more for a sparse or a ragged one.
void addNamesIn(std::string_view tensorInfo, std::vector<std::string_view>& names, int depth = 0) {
  if (depth > kDeepestMention) fail("a tensor of a signature nests deeper than ", kDeepestMention, " levels");
  if (const std::string_view name = textField(tensorInfo, tensor_info::kName); !name.empty()) names.push_back(name);
  for (const Field& part : Fields(contentOf(tensorInfo, tensor_info::kSparse))) names.push_back(part.bytes());
  for (const std::string_view part :
       repeatedField(contentOf(tensorInfo, tensor_info::kComposite), tensor_info::kComponent))
    addNamesIn(part, names, depth + 1);
}

/// A tensor of a signature.
struct SignaturePort {
  std::string_view signature;
  std::string_view alias;
  std::string_view tensor;
  bool isInput;
};

/// Those of the default signature come first.
std::vector<SignaturePort> portsOfSignatures(std::string_view metaGraph) {
  std::vector<Entry> signatures = mapField(metaGraph, meta_graph::kSignature);
  std::stable_partition(signatures.begin(), signatures.end(),
                        [](const Entry& each) { return each.key == kDefaultSignature; });
  std::vector<SignaturePort> ports;
  for (const auto& [key, signature] : signatures) {
    for (const int side : {signature_def::kInput, signature_def::kOutput}) {
      for (const auto& [alias, info] : mapField(signature, side)) {
        std::vector<std::string_view> names;
        addNamesIn(info, names);
        for (const std::string_view name : names) ports.push_back({key, alias, name, side == signature_def::kInput});
      }
    }
  }
  return ports;
}

std::string_view roleOfCollection(std::string_view key) {
  if (key == "legacy_init_op" || key == "saved_model_main_op") return kInit;
  return key == "saved_model_assets" ? kFed : kKept;
}

/// To pin a value is to let the end of the graph wait for it, so that no edit drops it or takes its name.
class InterfaceReader {
 public:
  InterfaceReader(ReadState& state, const GraphReader& reader) : state_(state), reader_(reader) {}

  void read() {
    const std::string_view metaGraph = state_.file.metaGraph;
    for (const SignaturePort& port : portsOfSignatures(metaGraph)) readPort(port);
    const std::string_view saver = contentOf(metaGraph, meta_graph::kSaver);
    pin(textField(saver, saver_def::kFileName), kFed);
    pin(textField(saver, saver_def::kSave), kKept);
    pin(textField(saver, saver_def::kRestore), kKept);
    for (const std::string_view asset : repeatedField(metaGraph, meta_graph::kAsset))
      pin(textField(contentOf(asset, 1), tensor_info::kName), kFed);
    for (const auto& [key, collection] : mapField(metaGraph, meta_graph::kCollection)) {
      pinMentions(collection, roleOfCollection(key), 0);
    }
    pinSavedObjects();
    for (const Node* node : reader_.nodesInFileOrder()) {
      Value* first = node->result();
      if (isUnread(*node) && !isLooseEnd(*node) && first->role() != Role::Input && !returned_.contains(first))
        pin(first, kKept);
    }
    outputs_.insert(outputs_.end(), pins_.begin(), pins_.end());
    Graph& graph = state_.model.graph();
    graph.setArguments(graph.returnNode(), outputs_);
    for (const Value* output : graph.outputs()) state_.file.publicNames.push_back(output->name());
  }

 private:
  void readPort(const SignaturePort& port) {
    Value* value = reader_.valueAt(Edge::parse(port.tensor));
    if (!value) fail("the signature ", quote(port.signature), " names ", quote(port.tensor), ", which the graph lacks");
    if (port.signature == kInitSignature) return pin(value, kInit);
    state_.model.info().portNames.emplace(port.alias, value->name());
    if (port.isInput) return pin(value, kFed);
    if (returned_.insert(value).second) outputs_.push_back(Argument::positional(value));
  }

  /// `tf.saved_model.load` looks up the constants that functions capture, and the tensors that gradients do.
  void pinSavedObjects() {
    Operators operators(state_.model);
    absl::flat_hash_map<const Graph*, std::vector<Value*>> captures;
    for (const std::string_view object :
         repeatedField(contentOf(state_.file.metaGraph, meta_graph::kObjectGraph), object_graph::kObject)) {
      pin(textField(contentOf(object, saved_object::kConstant), saved_object::kNameOfNode), kKept);
      const std::string_view captured = contentOf(object, saved_object::kCapturedTensor);
      const Graph* function = operators.functionNamed(textField(captured, saved_object::kNameOfFunction));
      if (!function) continue;
      const Node* node =
          function->getNodeByTensorName(Edge::parse(textField(captured, saved_object::kNameOfNode)).node);
      if (node) std::ranges::copy(node->results(), std::back_inserter(captures[function]));
    }
    for (const auto& [function, values] : captures) addWaits(*function->returnNode(), values);
  }

  void pin(std::string_view tensor, std::string_view role) {
    if (Value* value = reader_.valueAt(Edge::parse(tensor))) pin(value, role);
  }

  void pin(Value* value, std::string_view role) {
    if (!pinned_.emplace(value, role).second) return;
    pins_.push_back(waitFor(value, role));
    if (role != kFed || value->role() == Role::Input) return;
    state_.file.fedValues.insert(value->id());
    Stored stored = value->stored();
    stored.constant = false;
    state_.model.graph().setStored(value, stored);
  }

  /// A collection may hold any messages, so every string in it that names a node counts.
  void pinMentions(std::string_view bytes, std::string_view role, int depth) {
    pin(bytes, role);
    if (depth == kDeepestMention) return;
    std::vector<std::string_view> parts;
    const absl::Status isMessage = guarded([&] {
      for (const Field& field : Fields(bytes)) {
        if (field.type == WireType::Delimited) parts.push_back(field.payload);
      }
      return absl::OkStatus();
    });
    state_.counter.addItems(parts.size());
    if (!isMessage.ok()) return;
    for (const std::string_view part : parts) pinMentions(part, role, depth + 1);
  }

  ReadState& state_;
  const GraphReader& reader_;
  std::vector<Argument> outputs_;
  std::vector<Argument> pins_;
  absl::flat_hash_set<const Value*> returned_;
  std::set<std::pair<const Value*, std::string_view>> pinned_;
};

}  // namespace

std::string_view chooseMetaGraph(std::string_view savedModel, std::string_view tags) {
  const std::vector<std::string_view> metaGraphs = repeatedField(savedModel, saved_model::kMetaGraph);
  if (metaGraphs.empty()) fail("the SavedModel holds no graph");
  if (metaGraphs.size() == 1 && tags.empty()) return metaGraphs[0];
  const std::string wanted = tags.empty() ? "serve" : joinedInOrder(split(tags, ','));
  const auto found = std::ranges::find(metaGraphs, wanted, tagsOf);
  if (found != metaGraphs.end()) return *found;
  const auto quoted = [](std::string_view metaGraph) { return quote(tagsOf(metaGraph)); };
  fail("has no graph with the tags ", quote(wanted), "; pick one with --model: ", join(metaGraphs, ", ", quoted));
}

std::vector<Edge> edgesOfSignatures(std::string_view metaGraph) {
  std::vector<Edge> edges;
  for (const SignaturePort& port : portsOfSignatures(metaGraph)) edges.push_back(Edge::parse(port.tensor));
  return edges;
}

void readInterface(ReadState& state, const GraphReader& reader) { InterfaceReader(state, reader).read(); }

}  // namespace graphmatch::tensorflow
