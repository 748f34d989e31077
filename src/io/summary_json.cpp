#include "codecs/json/writer.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

void writePorts(JsonWriter& json, const std::vector<ModelSummary::Port>& ports) {
  json.beginArray();
  for (const ModelSummary::Port& port : ports) {
    json.beginObject().member("name", port.name).member("type", port.type);
    if (!port.role.empty()) json.member("role", port.role);
    json.endObject();
  }
  json.endArray();
}

void writeBound(JsonWriter& json, std::optional<int64_t> bound) {
  if (bound) {
    json.value(*bound);
  } else {
    json.null();
  }
}

void writeSymbols(JsonWriter& json, const std::vector<SymbolRange>& symbols) {
  json.beginArray();
  for (const SymbolRange& range : symbols) {
    json.beginObject().member("name", range.symbol);
    writeBound(json.key("min"), range.min);
    writeBound(json.key("max"), range.max);
    json.endObject();
  }
  json.endArray();
}

JsonWriter& writeSizes(JsonWriter& json, const ModelSummary::Weights& weights) {
  return json.member("tensors", weights.tensors).member("elements", weights.elements).member("bytes", weights.bytes);
}

}  // namespace

std::string ModelSummary::toJson() const {
  StringOutput out;
  JsonWriter json(out, JsonStyle::pretty());
  json.beginObject().member("file", info.fileName).member("format", nameOf(info.format));
  json.member("formatVersion", info.formatVersion).member("producer", info.producer);
  json.member("dialect", nameOf(info.dialect)).key("opsets").beginObject();
  for (const auto& [domain, version] : info.opsets) json.member(domain, version);
  json.endObject().key("properties").beginArray();
  for (const auto& [name, value] : info.properties) {
    json.beginObject().member("name", name).member("value", value).endObject();
  }
  json.endArray();
  writePorts(json.key("inputs"), inputs);
  writePorts(json.key("outputs"), outputs);
  writeSymbols(json.key("symbols"), info.symbols);
  writeSizes(json.key("weights").beginObject(), weights).key("dtypes").beginObject();
  for (const Weights& part : weightsByDType) writeSizes(json.key(nameOf(part.dtype)).beginObject(), part).endObject();
  json.endObject().endObject();
  json.member("nodes", nodes).member("nestedGraphs", nestedGraphs).member("functions", functions);
  json.key("operators").beginObject();
  for (const OperatorCount& entry : operators) json.member(entry.op, entry.count);
  json.endObject().endObject();
  out.write('\n');
  return out.take();
}

}  // namespace graphmatch
