#include <algorithm>
#include <limits>

#include <absl/strings/ascii.h>
#include <nlohmann/json.hpp>

#include "base/caret.h"
#include "base/encoding.h"
#include "base/failure.h"
#include "base/log.h"
#include "base/status.h"
#include "base/string_map.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/subgraph/plugin.h"

namespace graphmatch {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostNamesChecked = 32;

/// What a JSON plugin says in place of code.
struct Behaviour {
  std::optional<OrderedDict<Param>> params;
  std::optional<OrderedDict<Param>> nhwcParams;
  std::optional<Plugin::Names> batchParams;
  bool isSingle = false;
};

class JsonOp : public ParserOp {
 public:
  JsonOp(std::shared_ptr<const Behaviour> behaviour, const OpInfos& infos) : behaviour_(std::move(behaviour)) {
    if (behaviour_->params || behaviour_->isSingle) params = behaviour_->params.value_or(infos.at(0).attributes);
  }

  absl::Status nchwToNhwc() override {
    if (!behaviour_->nhwcParams) return params.size() == 0 ? absl::OkStatus() : missing("nchw_to_nhwc");
    for (const auto& [name, param] : *behaviour_->nhwcParams) params[name] = param;
    return absl::OkStatus();
  }

  absl::Status multiBatchTransform(int64_t /*originBatchSize*/, int64_t newBatchSize) override {
    if (!behaviour_->batchParams) return missing("multi_batch_transform");
    for (const std::string& name : *behaviour_->batchParams) params[name] = newBatchSize;
    return absl::OkStatus();
  }

 private:
  static absl::Status missing(std::string_view field) {
    return absl::UnimplementedError(cat("not implemented; add the field ", field));
  }

  std::shared_ptr<const Behaviour> behaviour_;
};

void expect(bool holds, std::string_view field, std::string_view expectation) {
  if (!holds) fail(field, " must be ", expectation);
}

void refuseUnknownFields(const Json& object, const std::vector<std::string_view>& known) {
  for (const auto& item : object.items()) {
    if (std::find(known.begin(), known.end(), item.key()) != known.end()) continue;
    fail("unknown field ", quote(item.key()), didYouMean(item.key(), known));
  }
}

/// Null, as Python's None, is the same as leaving a field out.
const Json* fieldOf(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

template <typename Read>
auto readField(const Json& object, const char* name, Read read) {
  const Json* field = fieldOf(object, name);
  return field ? std::optional(read(*field, name)) : std::nullopt;
}

template <typename Test>
bool isListOf(const Json& json, Test test) {
  return json.is_array() && std::all_of(json.begin(), json.end(), std::function<bool(const Json&)>(test));
}

bool isInt64(const Json& json) {
  return json.is_number_integer() &&
         (!json.is_number_unsigned() || json.get<uint64_t>() <= std::numeric_limits<int64_t>::max());
}

std::string readText(const Json& json, std::string_view field) {
  expect(json.is_string(), field, "a string");
  return json.get<std::string>();
}

Plugin::Names readNames(const Json& json, std::string_view field) {
  if (json.is_string()) return {json.get<std::string>()};
  expect(isListOf(json, &Json::is_string), field, "a string or a list of strings");
  return json.get<Plugin::Names>();
}

Layout readLayout(const Json& json, std::string_view field) {
  const std::string name = absl::AsciiStrToUpper(readText(json, field));
  expect(name == "NCHW" || name == "NHWC", field, R"("NCHW" or "NHWC")");
  return name == "NHWC" ? Layout::Nhwc : Layout::Nchw;
}

int readPriority(const Json& json, std::string_view field) {
  expect(isInt64(json) && std::in_range<int>(json.get<int64_t>()), field, "a 32-bit integer");
  return json.get<int>();
}

size_t readPort(const Json& json, std::string_view field) {
  expect(json.is_number_unsigned(), field, "an integer from 0 up");
  return json.get<size_t>();
}

std::vector<PatternNode> readPatternNodes(const Json& json, std::string_view field) {
  const auto isPair = [](const Json& node) { return isListOf(node, &Json::is_string) && node.size() == 2; };
  expect(isListOf(json, isPair), field, "a list of [nickname, type]");
  std::vector<PatternNode> nodes;
  for (const Json& node : json) nodes.push_back({node[0].get<std::string>(), node[1].get<std::string>()});
  return nodes;
}

std::vector<PatternEdge> readPatternEdges(const Json& json, std::string_view field) {
  const auto isEdge = [](const Json& edge) {
    return edge.is_array() && (edge.size() == 2 || (edge.size() == 3 && edge[2].is_object())) && edge[0].is_string() &&
           edge[1].is_string();
  };
  expect(isListOf(json, isEdge), field, "a list of [source, destination] or [source, destination, {ports}]");
  std::vector<PatternEdge> edges;
  for (const Json& edge : json) {
    const Json ports = edge.size() == 3 ? edge[2] : Json::object();
    refuseUnknownFields(ports, {"src_out_port", "dst_in_port"});
    edges.push_back({edge[0].get<std::string>(), edge[1].get<std::string>(),
                     readField(ports, "src_out_port", readPort).value_or(0),
                     readField(ports, "dst_in_port", readPort).value_or(0)});
  }
  return edges;
}

Param readParam(const Json& json, std::string_view name) {
  if (json.is_boolean()) return json.get<bool>();
  if (isInt64(json)) return json.get<int64_t>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (isListOf(json, isInt64)) return json.get<std::vector<int64_t>>();
  if (isListOf(json, &Json::is_number)) return json.get<std::vector<double>>();
  expect(isListOf(json, &Json::is_string), cat("the param ", quote(name)),
         "a boolean, a 64-bit number, a string, or a list of numbers or of strings");
  return json.get<std::vector<std::string>>();
}

OrderedDict<Param> readParams(const Json& json, std::string_view field) {
  expect(json.is_object(), field, "an object");
  OrderedDict<Param> params;
  for (const auto& item : json.items()) params.append(item.key(), readParam(item.value(), item.key()));
  return params;
}

/// A hook may add a param, but one that is spelt nearly like another was probably meant to change that.
void warnOfNearParams(const Behaviour& behaviour, std::string_view opType) {
  const OrderedDict<Param> params = behaviour.params.value_or(OrderedDict<Param>());
  std::vector<std::string_view> known;
  for (const auto& [name, param] : params) known.emplace_back(name);
  Plugin::Names changed = behaviour.batchParams.value_or(Plugin::Names());
  for (const auto& [name, param] : behaviour.nhwcParams.value_or(OrderedDict<Param>())) changed.push_back(name);
  for (const std::string& name : std::span(changed).first(std::min(changed.size(), kMostNamesChecked))) {
    const std::string hint = std::find(known.begin(), known.end(), name) == known.end() ? didYouMean(name, known) : "";
    if (!hint.empty()) warn("plugin ", quote(opType), ": ", quote(name), " is not among its params", hint);
  }
}

Plugin readPlugin(const Json& json) {
  expect(json.is_object(), "a plugin", "an object");
  refuseUnknownFields(json, {"op_type", "alias", "layout", "start_nodes", "end_nodes", "pattern_nodes", "pattern_edges",
                             "priority", "params", "nchw_to_nhwc", "multi_batch_transform"});
  expect(fieldOf(json, "op_type") != nullptr, "op_type", "given");
  Plugin plugin;
  plugin.opType = readText(*fieldOf(json, "op_type"), "op_type");
  plugin.alias = readField(json, "alias", readNames);
  plugin.layout = readField(json, "layout", readLayout).value_or(Layout::Nchw);
  plugin.startNodes = readField(json, "start_nodes", readNames);
  plugin.endNodes = readField(json, "end_nodes", readNames);
  plugin.patternNodes = readField(json, "pattern_nodes", readPatternNodes);
  plugin.patternEdges = readField(json, "pattern_edges", readPatternEdges);
  plugin.priority = readField(json, "priority", readPriority).value_or(0);
  const auto behaviour = std::make_shared<Behaviour>();
  behaviour->params = readField(json, "params", readParams);
  behaviour->nhwcParams = readField(json, "nchw_to_nhwc", readParams);
  behaviour->batchParams = readField(json, "multi_batch_transform", readNames);
  behaviour->isSingle = !plugin.startNodes && !plugin.patternNodes;
  warnOfNearParams(*behaviour, plugin.opType);
  plugin.create = [behaviour](std::string_view, const OpInfos& infos) {
    return std::make_unique<JsonOp>(behaviour, infos);
  };
  return plugin;
}

/// A repeated key would silently hide the first.
Json parseStrictly(const std::string& text) {
  std::vector<StringSet> keys;
  return Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > limits::kTermNesting) fail("it nests more than ", limits::kTermNesting, " deep");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key) {
      const bool isNew = keys.back().insert(parsed.get<std::string>()).second;
      if (!isNew) fail("the field ", quote(parsed.get<std::string>()), " is given twice");
    }
    return true;
  });
}

std::string describeSyntaxError(const Json::parse_error& error, std::string_view text) {
  std::string_view cause = error.what();
  cause = cause.substr(cause.find(" - ") + 3);
  return describePlace(text, std::max<size_t>(error.byte, 1) - 1,
                       printable(cause.substr(0, cause.find("; last read"))));
}

}  // namespace

absl::Status PluginRegistry::addJson(std::string_view text, std::string_view fileName) {
  if (text.size() > limits::kPluginJsonBytes)
    return overLimit(printable(fileName), ": a JSON plugin has at most ", limits::kPluginJsonBytes, " bytes");
  const std::string decoded = decodeText(text);
  PluginRegistry read;
  try {
    const Json json = parseStrictly(decoded);
    for (const Json& plugin : json.is_array() ? json : Json::array({json})) read.add(readPlugin(plugin));
  } catch (const Json::parse_error& error) {
    return invalid(printable(fileName), ':', describeSyntaxError(error, decoded));
  } catch (const Json::out_of_range&) {
    return invalid(printable(fileName), ": a number is too large");
  } catch (const Failure& failure) {
    return within(printable(fileName), failure.status);
  }
  return adopt(read, fileName);
}

}  // namespace graphmatch
