#include "frameworks/torch/write/signature_writer.h"

#include <algorithm>

#include "frameworks/torch/archive/failure.h"

namespace graphmatch::pt2 {
namespace {

class SignatureWriter {
 public:
  SignatureWriter(const WritePlan& plan, JsonWriter& json, GraphWriter& graph)
      : plan_(plan), envelope_(plan.envelope), interface_(plan.interface), json_(json), graph_(graph) {}

  void write() {
    const Json old = envelope_.graphModule()["signature"];
    JsonObjectEditor signature(json_, old);
    signature.field("input_specs").beginArray();
    for (const Value* input : interface_.inputs()) writeInputSpec(*input);
    json_.endArray();
    // The old specs of each role, last first.
    StringMap<std::vector<Json>> oldSpecs;
    for (const Json spec : old["output_specs"]) oldSpecs[outputRoleOf(spec)].push_back(spec.choice());
    for (auto& [role, specs] : oldSpecs) std::reverse(specs.begin(), specs.end());
    signature.field("output_specs").beginArray();
    for (const Argument& output : plan_.model.graph().returnNode()->arguments()) {
      std::vector<Json>& specs = oldSpecs[output.name];
      writeOutputSpec(output, specs.empty() ? Json() : specs.back());
      if (!specs.empty()) specs.pop_back();
    }
    json_.endArray();
    signature.finish();
  }

 private:
  /// The spec of a kind that only a newer PyTorch knows, with `value` under its present name.
  void writeUnknownSpec(Json member, const Value* value) {
    const std::vector<Json> names = value ? possibleNamesIn(member["arg"]) : std::vector<Json>();
    std::vector<Respelling> changes;
    if (names.size() == 1) changes.push_back({names[0], graph_.nameOf(value)});
    json_.beginObject().key(member.key()).raw(respelt(member, changes)).endObject();
  }

  void writeName(const Value& value) {
    json_.beginObject().member("name", graph_.nameOf(&value));
    if (value.role() == Role::Object) json_.member("class_fqn", value.type().description);
    json_.endObject();
  }

  const SpecKind* kindOfNewInput(const Value& input) const {
    const Role role =
        input.role() == Role::Literal && !envelope_.spelling.namesLiteralInputs() ? Role::Input : input.role();
    return std::find_if(std::begin(kInputKinds), std::end(kInputKinds),
                        [&](const SpecKind& kind) { return kind.role == role; });
  }

  void writeInputSpec(const Value& input) {
    const InputRecord* record = interface_.recordOf(&input);
    const Json old = record ? record->spec.choice() : Json();
    const SpecKind* kind = record ? findKind(kInputKinds, old.key()) : kindOfNewInput(input);
    if (!kind) return writeUnknownSpec(old, &input);
    JsonObjectEditor spec(json_.beginObject().key(kind->name), old);
    if (kind->role == Role::Literal) spec.field("name").value(graph_.nameOf(&input));
    spec.field(kind->role == Role::Literal ? "value" : "arg");
    if (kind->role == Role::Literal || kind->role == Role::Input) {
      graph_.writeInput(input);
    } else {
      writeName(input);
    }
    if (!kind->targetField.empty()) spec.field(kind->targetField).value(plan_.weights.keyOf(&input));
    if (kind->role == Role::Buffer && !record) spec.field("persistent").value(true);
    spec.finish();
    json_.endObject();
  }

  void writeOutputSpec(const Argument& output, Json old) {
    // The name of an output is its role, as in `buffer_mutation:bn.running_mean`.
    const size_t colon = std::min(output.name.find(':'), output.name.size());
    const std::string_view kindName = output.name.empty() ? "user_output" : output.name.substr(0, colon);
    const std::string_view target = output.name.substr(std::min(colon + 1, output.name.size()));
    const SpecKind* kind = findKind(kOutputKinds, kindName);
    if (!kind && old) return writeUnknownSpec(old, output.term.asValue());
    if (!kind || (!output.name.empty() && !output.term.asValue())) {
      fail("a .pt2 has no output with the role ", quote(output.name));
    }
    JsonObjectEditor spec(json_.beginObject().key(kind->name), old);
    spec.field("arg");
    if (output.name.empty()) {
      graph_.writeOutput(output.term);
    } else {
      writeName(*output.term.asValue());
    }
    if (!kind->targetField.empty()) spec.field(kind->targetField).value(presentTarget(*kind, target));
    spec.finish();
    json_.endObject();
  }

  /// What the input or weight that the file called `target` is called now.
  std::string_view presentTarget(const SpecKind& kind, std::string_view target) {
    const bool isUsers = kind.targetField == "user_input_name";
    if (inputsByOldName_.empty()) {
      for (const InputRecord& record : envelope_.inputs) {
        if (record.key.empty()) {
          inputsByOldName_[record.name] = interface_.inputOf(record);
        } else {
          weightsByOldKey_[record.key] = interface_.inputOf(record);
        }
      }
    }
    const Value* input = (isUsers ? inputsByOldName_ : weightsByOldKey_)[target];
    if (!input || !input->producer()->attached()) return target;
    return isUsers ? graph_.nameOf(input) : plan_.weights.keyOf(input);
  }

  const WritePlan& plan_;
  const Pt2Envelope& envelope_;
  const Interface& interface_;
  JsonWriter& json_;
  GraphWriter& graph_;
  ViewMap<const Value*> inputsByOldName_;
  ViewMap<const Value*> weightsByOldKey_;
};

}  // namespace

void writeSignature(const WritePlan& plan, JsonWriter& json, GraphWriter& graph) {
  SignatureWriter(plan, json, graph).write();
}

}  // namespace graphmatch::pt2
