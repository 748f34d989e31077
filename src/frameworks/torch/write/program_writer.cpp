#include "frameworks/torch/write/program_writer.h"

#include <algorithm>

#include "base/log.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/symbol_ranges.h"
#include "frameworks/torch/write/graph_writer.h"

namespace graphmatch::pt2 {
namespace {

// PyTorch describes nested Python containers by a tree, as JSON inside a string.
constexpr std::string_view kLeafTree = R"({"type": null, "context": null, "children_spec": []})";

std::string tupleTree(const std::vector<std::string_view>& children) {
  return cat(R"({"type": "builtins.tuple", "context": "null", "children_spec": [)", join(children, ", "), "]}");
}

std::string flatInputTree(size_t count) {
  constexpr std::string_view kNoKeywords = R"({"type": "builtins.dict", "context": "[]", "children_spec": []})";
  return cat("[1, ", tupleTree({tupleTree(std::vector(count, kLeafTree)), kNoKeywords}), ']');
}

std::string flatOutputTree(size_t count) {
  return cat("[1, ", count == 1 ? std::string(kLeafTree) : tupleTree(std::vector(count, kLeafTree)), ']');
}

void warnOfUnchecked(std::string_view guard) {
  warn("the export is only right where ", printable(guard),
       "; PyTorch will check that of the new sizes, but gm has not");
}

class ProgramWriter {
 public:
  ProgramWriter(WritePlan& plan, JsonWriter& json)
      : plan_(plan),
        envelope_(plan.envelope),
        interface_(plan.interface),
        json_(json),
        graph_(plan, json, plan.model.graph()) {}

  void write() {
    JsonObjectEditor program(json_, envelope_.program());
    JsonObjectEditor module(program.field("graph_module"), envelope_.graphModule());
    module.field("graph");
    graph_.write(interface_.inputs());
    writeSignature(module.field("signature"));
    module.field("module_call_graph").beginArray();
    for (const Json entry : envelope_.graphModule()["module_call_graph"]) writeModuleCall(entry);
    json_.endArray();
    module.finish();
    writeRanges(program.field("range_constraints"));
    if (const Json guards = envelope_.program()["guards_code"]) {
      if (interface_.inputsChanged() || !interface_.inputTypesOnlyNarrowed()) {
        program.field("guards_code").raw("[]");
      } else if (interface_.inputTypesChanged()) {
        for (const Json guard : guards) warnOfUnchecked(guard.text());
      }
    }
    program.finish();
  }

 private:
  void writeSignature(JsonWriter& json) {
    const Json old = envelope_.graphModule()["signature"];
    JsonObjectEditor signature(json, old);
    signature.field("input_specs").beginArray();
    for (const Value* input : interface_.inputs()) writeInputSpec(*input);
    json.endArray();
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
    json.endArray();
    signature.finish();
  }

  /// The spec of a kind that only a newer PyTorch knows, with `value` under its present name.
  void writeNovelSpec(Json member, const Value* value) {
    const std::vector<Json> names = value ? possibleNamesIn(member["arg"]) : std::vector<Json>();
    std::vector<Respelling> changes;
    if (names.size() == 1) changes.push_back({names[0], graph_.nameOf(value)});
    json_.beginObject().key(member.key()).raw(respelt(member, changes)).endObject();
  }

  void writeName(JsonWriter& json, const Value& value) {
    json.beginObject().member("name", graph_.nameOf(&value));
    if (value.role() == Role::Object) json.member("class_fqn", value.type().description);
    json.endObject();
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
    if (!kind) return writeNovelSpec(old, &input);
    JsonObjectEditor spec(json_.beginObject().key(kind->name), old);
    if (kind->role == Role::Literal) spec.field("name").value(graph_.nameOf(&input));
    spec.field(kind->role == Role::Literal ? "value" : "arg");
    kind->role == Role::Literal || kind->role == Role::Input ? graph_.writeInput(input) : writeName(json_, input);
    if (!kind->targetField.empty()) spec.field(kind->targetField).value(plan_.weights.keyOf(&input));
    if (kind->role == Role::Buffer && !record) spec.field("persistent").value(true);
    spec.finish();
    json_.endObject();
  }

  void writeOutputSpec(const Argument& output, Json old) {
    const size_t colon = std::min(output.name.find(':'), output.name.size());
    const SpecKind* kind = findKind(kOutputKinds, output.name.empty() ? "user_output" : output.name.substr(0, colon));
    if (!kind && old) return writeNovelSpec(old, output.term.asValue());
    if (!kind || (!output.name.empty() && !output.term.asValue())) {
      fail("a .pt2 has no output with the role ", quote(output.name));
    }
    JsonObjectEditor spec(json_.beginObject().key(kind->name), old);
    spec.field("arg");
    output.name.empty() ? graph_.writeOutput(output.term) : writeName(json_, *output.term.asValue());
    if (!kind->targetField.empty()) {
      spec.field(kind->targetField)
          .value(presentTarget(*kind, output.name.substr(std::min(colon + 1, output.name.size()))));
    }
    spec.finish();
    json_.endObject();
  }

  /// What the input or weight that the file called `target` is called now.
  std::string_view presentTarget(const SpecKind& kind, std::string_view target) {
    const bool isUsers = kind.targetField == "user_input_name";
    if (inputsByOldName_.empty()) {
      for (const InputRecord& record : envelope_.inputs) {
        (record.key.empty() ? inputsByOldName_[record.name] : weightsByOldKey_[record.key]) =
            interface_.inputOf(record);
      }
    }
    const Value* input = (isUsers ? inputsByOldName_ : weightsByOldKey_)[target];
    if (!input || !input->producer()->attached()) return target;
    return isUsers ? graph_.nameOf(input) : plan_.weights.keyOf(input);
  }

  void writeModuleCall(Json old) {
    JsonObjectEditor entry(json_, old);
    entry.field("fqn").raw(old.required("fqn").raw());
    if (old["signature"] && old["fqn"].text().empty()) {
      writeRootCall(entry.field("signature"), old["signature"]);
    } else if (const std::optional<std::string> kept = preservedCall(old["signature"])) {
      entry.field("signature").raw(*kept);
    } else if (old["signature"]) {
      entry.field("signature").null();
    }
    entry.finish();
  }

  void writeRootCall(JsonWriter& json, Json old) {
    JsonObjectEditor signature(json, old);
    if (interface_.inputsChanged()) {
      signature.field("in_spec").value(flatInputTree(interface_.userInputs().size()));
      if (old["forward_arg_names"].exists()) {
        signature.field("forward_arg_names").beginArray();
        for (const Value* input : interface_.userInputs()) json.value(graph_.nameOf(input));
        json.endArray();
      }
    }
    if (interface_.outputsChanged()) signature.field("out_spec").value(flatOutputTree(interface_.userOutputCount()));
    signature.finish();
  }

  /// A module's preserved signature with the present names of its values; nothing if it no longer holds.
  std::optional<std::string> preservedCall(Json old) {
    if (!old || interface_.changed()) return std::nullopt;
    std::vector<Respelling> changes;
    for (const Json name : possibleNamesIn(old)) {
      const auto found = envelope_.preserved.find(name.text());
      if (found == envelope_.preserved.end()) continue;
      const Value* original = plan_.model.valueWithId(found->second);
      const Value* value = original->producer()->attached() ? original : heirOf(found->first);
      if (!value) return std::nullopt;
      changes.push_back({name, graph_.nameOf(value)});
    }
    return respelt(old, changes);
  }

  /// The new value that took over `name`, as the result of a rewrite does; or null.
  const Value* heirOf(std::string_view name) {
    if (heirs_.empty()) {
      for (const Node* node : plan_.model.graph().nodes()) {
        for (const Value* result : node->results()) heirs_.emplace(result->name(), result);
      }
    }
    const auto found = heirs_.find(name);
    return found == heirs_.end() ? nullptr : found->second;
  }

  void writeRanges(JsonWriter& json) {
    ViewMap<Json> old;
    for (const Json range : envelope_.program()["range_constraints"]) old[range.key()] = range;
    const auto writeBound = [&](std::string_view key, std::optional<int64_t> bound, std::string_view infinity) {
      json.key(key);
      bound ? json.value(*bound) : json.raw(envelope_.spelling.hasNullBounds() ? "null" : infinity);
    };
    json.beginObject();
    for (const SymbolRange& range : plan_.symbols.ranges()) {
      const Json source = old[range.symbol];
      json.key(range.symbol);
      if (const SymbolRange was = readSymbolRange(source); source && was.min == range.min && was.max == range.max) {
        json.raw(source.raw());
        continue;
      }
      json.beginObject();
      writeBound("min_val", range.min, "-9223372036854775807");
      writeBound("max_val", range.max, "9223372036854775806");
      json.endObject();
    }
    json.endObject();
  }

  WritePlan& plan_;
  const Pt2Envelope& envelope_;
  const Interface& interface_;
  JsonWriter& json_;
  GraphWriter graph_;
  ViewMap<const Value*> inputsByOldName_;
  ViewMap<const Value*> weightsByOldKey_;
  ViewMap<const Value*> heirs_;
};

}  // namespace

void writeProgram(WritePlan& plan, JsonWriter& json) { ProgramWriter(plan, json).write(); }

bool takesFlatArguments(const WritePlan& plan) {
  if (plan.interface.inputsChanged()) return true;
  const std::string flat = flatInputTree(plan.interface.userInputs().size());
  for (const Json entry : plan.envelope.graphModule()["module_call_graph"]) {
    if (entry["fqn"].textOr("").empty()) return entry["signature"]["in_spec"].textOr("") == flat;
  }
  return false;
}

}  // namespace graphmatch::pt2
