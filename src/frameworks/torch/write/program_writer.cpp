#include "frameworks/torch/write/program_writer.h"

#include "base/log.h"
#include "frameworks/torch/archive/symbol_ranges.h"
#include "frameworks/torch/write/graph_writer.h"
#include "frameworks/torch/write/signature_writer.h"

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
    writeSignature(plan_, module.field("signature"), graph_);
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
      if (bound) {
        json.value(*bound);
      } else {
        json.raw(envelope_.spelling.hasNullBounds() ? "null" : infinity);
      }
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
