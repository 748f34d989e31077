// The names of nodes say nothing sure about the keys in a checkpoint. What the restore op assigns to them does.

#include "frameworks/tensorflow/read/variable_reader.h"

#include <algorithm>
#include <functional>

#include <absl/container/flat_hash_set.h>

#include "analysis/operators.h"
#include "base/log.h"
#include "base/malformed.h"
#include "base/word_list.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/file/checkpoint.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

/// The strings of a Const.
std::vector<std::string_view> stringsOf(const Value& constant) {
  const NodeDef def =
      NodeDef::parse(constant.role() == Role::Result ? constant.producer()->source() : constant.source());
  if (def.op != "Const") return {};
  return repeatedField(contentOf(def.attribute("value").value_or(""), attr_value::kTensor), tensor_proto::kStrings);
}

class KeyFinder {
 public:
  KeyFinder(const Model& model, FileFacts& facts) : operators_(model), facts_(facts) {}

  /// The variables of the main graph that `restore` sets, in order, each with its key.
  std::vector<std::pair<Value*, std::string_view>> find(const Node& restore) {
    absl::flat_hash_set<const Node*> needed = {&restore};
    for (const Node* node = &restore; node; node = node->previous()) {
      if (!node->isCall() || !needed.contains(node)) continue;
      facts_.restoringNodes.insert(node->id());
      for (const Value* operand : node->operands()) needed.insert(operand->producer());
      if (const std::string_view key = keyAssignedBy(*node); !key.empty()) keys_.emplace_back(node->operands()[0], key);
      if (const Graph* function = operators_.functionOf(*node); function && entered_.insert(function).second)
        addFromCall(*node, *function);
    }
    std::erase_if(keys_, [](const auto& pair) {
      const Node& node = *pair.first->producer();
      return !isAmong(node.op(), "VarHandleOp Variable VariableV2") || !node.operands().empty();
    });
    std::stable_sort(keys_.begin(), keys_.end(),
                     [](const auto& a, const auto& b) { return a.first->id() < b.first->id(); });
    return keys_;
  }

 private:
  void addFromCall(const Node& call, const Graph& function) {
    for (const Node* node : function.nodes()) facts_.restoringNodes.insert(node->id());
    const std::vector<Value*> inputs = function.inputs();
    for (size_t i = 0; i < std::min(inputs.size(), readOperandsOf(call).size()); ++i) {
      for (const Use* use : inputs[i]->uses()) {
        const std::string_view key = use->index() == 0 ? keyAssignedBy(*use->user()) : "";
        if (!key.empty()) keys_.emplace_back(call.operands()[i], key);
      }
    }
  }

  /// Empty unless `node` assigns a whole tensor of the checkpoint to its first operand.
  std::string_view keyAssignedBy(const Node& node) {
    if (!isAmong(node.op(), "Assign AssignVariableOp") || readOperandsOf(node).size() != 2) return {};
    const Value& value = originalOf(*node.operands()[1]);
    const Node& restore = *value.producer();
    if (restore.op() != "RestoreV2" || readOperandsOf(restore).size() != 3) return {};
    const std::string_view key = stringAt(*restore.operands()[1], value.index());
    const std::string_view slice = stringAt(*restore.operands()[2], value.index());
    return slice.empty() ? key : "";
  }

  std::string_view stringAt(const Value& constant, size_t index) {
    const auto [known, isNew] = strings_.try_emplace(&constant);
    if (isNew) known->second = stringsOf(constant);
    return index < known->second.size() ? known->second[index] : "";
  }

  Operators operators_;
  FileFacts& facts_;
  absl::flat_hash_set<const Graph*> entered_;
  absl::flat_hash_map<const Value*, std::vector<std::string_view>> strings_;
  std::vector<std::pair<Value*, std::string_view>> keys_;
};

Value* turnIntoWeight(Value& variable, std::string_view key, const Tensor& content) {
  Graph& graph = variable.producer()->graph();
  Value* weight = graph.addInput({variable.name(), &variable.type(), variable.producer()->source()}, Role::Parameter,
                                 {key, &content});
  graph.replaceAllUses(&variable, weight);
  graph.erase(variable.producer());
  return weight;
}

/// The objects that a saved function captures are its last inputs.
void bindInputs(ReadState& state, const std::vector<std::string>& keysOfObjects,
                const ViewMap<const Value*>& variables) {
  Operators operators(state.model);
  for (const auto& [name, saved] :
       mapField(contentOf(state.file.metaGraph, meta_graph::kObjectGraph), object_graph::kFunction)) {
    std::vector<size_t> objects;
    for (const Field& field : Fields(saved)) {
      if (field.number == object_graph::kBoundInputs)
        field.forEachInteger([&](int64_t object) { objects.push_back(static_cast<size_t>(object)); });
    }
    const Graph* function = operators.functionNamed(name);
    std::vector<Value*> inputs = function ? function->inputs() : std::vector<Value*>();
    std::erase_if(inputs, std::mem_fn(&Value::isWeight));
    for (; !objects.empty() && !inputs.empty(); objects.pop_back(), inputs.pop_back()) {
      const auto variable =
          objects.back() < keysOfObjects.size() ? variables.find(keysOfObjects[objects.back()]) : variables.end();
      if (variable != variables.end()) state.file.boundInputs.push_back({inputs.back()->id(), variable->second->id()});
    }
  }
}

absl::Status corruptIndex(std::string_view /*fault*/) {
  return invalid("it is truncated or corrupt; export or download the model again");
}

}  // namespace

void readVariables(ReadState& state, const GraphReader& reader) {
  const Value* restore =
      reader.valueAt(Edge::parse(textField(contentOf(state.file.metaGraph, meta_graph::kSaver), saver_def::kRestore)));
  if (!restore) return;
  const std::vector<std::pair<Value*, std::string_view>> keys =
      KeyFinder(state.model, state.file).find(*restore->producer());
  if (keys.empty()) return;
  if (std::ranges::count(state.file.companions, "variables/variables.index") == 0)
    return warn("the SavedModel has variables, but there is no variables/variables.index beside its file");
  const absl::Status status = guarded(corruptIndex, [&] {
    Checkpoint checkpoint(state.file.folder / "variables" / "variables");
    ViewMap<const Value*> variables;
    for (const auto& [variable, key] : keys) {
      const std::optional<Tensor> content = variable->producer()->attached() ? checkpoint.tensor(key) : std::nullopt;
      const bool fits = content && (!variable->type().isTensor() || variable->type().dtype == content->dtype);
      if (fits && !mayBeFed(*variable)) variables[key] = turnIntoWeight(*variable, key, *content);
    }
    bindInputs(state, checkpoint.keysOfObjects(), variables);
    return absl::OkStatus();
  });
  orFail(within("variables/variables.index", status));
}

}  // namespace graphmatch::tensorflow
