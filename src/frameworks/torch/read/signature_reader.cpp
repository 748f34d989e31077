#include "frameworks/torch/read/signature_reader.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/log.h"
#include "frameworks/torch/archive/failure.h"

namespace graphmatch::pt2 {
namespace {

bool couldBe(const Tensor& tensor, const Type& type) {
  if (tensor.dtype != type.dtype || !type.shape) return false;
  return std::equal(tensor.dims.begin(), tensor.dims.end(), type.shape->begin(), type.shape->end(),
                    [](int64_t size, const Dim& dim) { return !dim.isStatic() || dim.size() == size; });
}

class SignatureReader {
 public:
  explicit SignatureReader(ReadState& state)
      : state_(state),
        envelope_(state.envelope),
        graph_(state.model.graph()),
        json_(envelope_.graphModule().required("graph")),
        signature_(envelope_.graphModule().required("signature")),
        reader_(state, graph_, json_) {}

  void read() {
    std::vector<std::string> roles;
    for (const Json spec : signature_.required("output_specs").array()) roles.push_back(readOutputSpec(spec));
    const Json inputs = json_.required("inputs").array();
    const Json specs = signature_.required("input_specs").array();
    if (specs.size() != inputs.size() || roles.size() != json_.required("outputs").size()) {
      failCorrupt("the signature and the graph differ in their inputs or outputs");
    }
    Json::Iterator spec = specs.begin();
    for (const Json input : inputs) {
      readInput(input, *spec);
      ++spec;
    }
    attachExamples();
    reader_.readNodes();
    reader_.readOutputs(roles);
    for (const Argument& output : graph_.returnNode()->arguments()) {
      if (isUserOutput(output)) envelope_.userOutputs.emplace_back(output.term);
    }
    recordPreservedValues();
    if (!missing_.empty()) warn("the archive has no data for ", quote(missing_));
  }

 private:
  std::string readOutputSpec(Json spec) {
    const Json member = spec.choice();
    const SpecKind* kind = findKind(kOutputKinds, member.key());
    if (!kind) state_.unknowns.report("output kind", member.key());
    if (kind && (kind->name == "buffer_mutation" || kind->name == "parameter_mutation")) {
      const std::string_view key = member.required(kind->targetField).text();
      mutatedKeys_.insert(key);
      for (const TensorTable& table : envelope_.tables) {
        const TensorTable::Item* item = table.find(key);
        if (item && item->tensor) mutatedStorages_.insert(item->tensor->storage.get());
      }
    }
    return outputRoleOf(spec);
  }

  void readInput(Json input, Json spec) {
    const Json member = spec.choice();
    const SpecKind* kind = findKind(kInputKinds, member.key());
    if (!kind) state_.unknowns.report("input kind", member.key());
    const Role role = kind ? kind->role : Role::Object;
    const bool isPersistent =
        role == Role::Parameter || (role == Role::Buffer && member["persistent"].raw() != "false");
    const Table table = isPersistent ? Table::Weights : Table::Constants;
    const std::string_view key = kind && !kind->targetField.empty() ? member.required(kind->targetField).text() : "";

    const Value* value = nullptr;
    if (const std::optional<ValueSpec> described = reader_.describeInput(input)) {
      const bool isWeight = !key.empty() && role != Role::Object;
      const std::optional<Tensor> tensor = isWeight ? tensorOf(table, key, *described->type) : std::nullopt;
      const bool constant = tensor && !mutatedKeys_.contains(key) && !mutatedStorages_.contains(tensor->storage.get());
      value = reader_.addInput(*described, role == Role::Literal ? Role::Input : role,
                               {key, tensor ? &*tensor : nullptr, constant});
    } else {
      value = reader_.addLiteralInput(input, member["name"].textOr(""));
    }
    const Stored& stored = value->stored();
    envelope_.inputs.push_back({value->id(), value->name(), &value->type(), stored.key, stored.tensor, spec, table});
  }

  std::optional<Tensor> tensorOf(Table table, std::string_view key, const Type& type) {
    const TensorTable::Item* item = envelope_.table(table).find(key);
    if (!item && !envelope_.table(table).skipped() && missing_.empty()) missing_ = key;
    return item && item->tensor && isLittleEndian_ ? item->tensor : datalessTensor(type);
  }

  /// Pairs the tensors among the example inputs with those among the user's inputs.
  void attachExamples() {
    const ZipEntry* entry = envelope_.archive.find(envelope_.archive.samplesPath());
    if (!entry || entry->size == 0 || !entry->fits() || !isLittleEndian_) return;
    SavedObject samples(*entry, state_.totals);
    std::vector<const PyObject*> examples = samples.leaves();
    std::erase_if(examples, [](const PyObject* leaf) { return !isPickledTensor(leaf); });
    std::vector<Value*> inputs = graph_.inputs();
    std::erase_if(inputs, [](const Value* input) { return input->role() != Role::Input || !input->type().isTensor(); });
    if (examples.size() != inputs.size()) return;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::optional<Tensor> tensor = samples.tensorOf(examples[i]);
      if (tensor && couldBe(*tensor, inputs[i]->type())) graph_.setStored(inputs[i], {.tensor = &*tensor});
    }
  }

  void recordPreservedValues() {
    for (const Json entry : envelope_.graphModule()["module_call_graph"]) {
      for (const Json name : possibleNamesIn(entry["signature"])) {
        if (const Value* value = reader_.valueNamed(name.text())) envelope_.preserved[name.text()] = value->id();
      }
    }
  }

  bool checkByteOrder() const {
    const ZipEntry* entry = envelope_.archive.find("byteorder");
    if (!entry || !orFail(entry->prefix(3)).view().starts_with("big")) return true;
    warn("the archive is big-endian, so its tensors have no values");
    return false;
  }

  ReadState& state_;
  Pt2Envelope& envelope_;
  Graph& graph_;
  Json json_;
  Json signature_;
  GraphReader reader_;
  bool isLittleEndian_ = checkByteOrder();
  ViewSet mutatedKeys_;
  absl::flat_hash_set<const Storage*> mutatedStorages_;
  std::string_view missing_;
};

}  // namespace

void readMainGraph(ReadState& state) { SignatureReader(state).read(); }

}  // namespace graphmatch::pt2
