// Says what the library believes about ATen calls, for test_aten_types.py and test_aten_facts.py.
//
// Each line of the input is a JSON object: "graph" is SSA text that ends in the call, and "placements" has the strides
// and the offset of each input. A symbolic stride is a string. Each line of the output describes that call.
#include <iostream>
#include <string>

#include <nlohmann/json.hpp>

#include "base/status.h"
#include "frameworks/torch/dialect/types.h"
#include "frameworks/torch/dialect/views.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

using nlohmann::json;

Dim dimOf(const json& dim) { return dim.is_string() ? Dim::symbolic(dim) : Dim(dim.get<int64_t>()); }

json jsonOf(const Dim& dim) {
  if (dim.isStatic()) return dim.size();
  return dim.isSymbolic() ? json(dim.expression()) : json();
}

json jsonOf(const std::optional<Shape>& dims) {
  json list = dims ? json::array() : json();
  for (const Dim& dim : dims.value_or(Shape())) list.push_back(jsonOf(dim));
  return list;
}

void setStrides(Graph& graph, const json& placements) {
  const std::vector<Value*> inputs = graph.inputs();
  for (size_t i = 0; i < placements.size(); ++i) {
    Type type = inputs[i]->type();
    Shape& strides = type.strides.emplace();
    for (const json& stride : placements[i]["strides"]) strides.push_back(dimOf(stride));
    type.storageOffset = dimOf(placements[i]["offset"]);
    type.device = "cpu";
    graph.setType(inputs[i], type);
  }
}

json namesOf(std::span<Value* const> values) {
  json names = json::array();
  for (const Value* value : values) names.push_back(value->name());
  return names;
}

json describe(const Node& node) {
  Operators operators(node.graph().model());
  const Effects effects = operators.effectsOf(node);
  const Signature* signature = operators.signatureOf(node);
  aten::Call call(node, operators, [](const Value& value) -> const Type& { return value.type(); });
  json answer = {{"aliased", namesOf(effects.aliased)},
                 {"written", namesOf(effects.written)},
                 {"surely_aliases", effects.surelyAliases},
                 {"lazy", signature && signature->lazy},
                 {"may_not_be_viewable", aten::mayNotBeViewable(call)}};
  const absl::StatusOr<std::vector<Type>> types = aten::inferResults(node, operators);
  if (!types.ok()) answer["rejected"] = messageOf(types.status());
  for (const Type& type : types.value_or(std::vector<Type>())) {
    answer["types"].push_back({{"dtype", nameOf(type.dtype)},
                               {"shape", jsonOf(type.shape)},
                               {"strides", jsonOf(type.strides)},
                               {"offset", jsonOf(type.storageOffset)}});
  }
  return answer;
}

json answer(const json& question) {
  const absl::StatusOr<std::unique_ptr<Model>> model = loadModel(Bytes(question["graph"]), "call.txt");
  if (!model.ok()) return {{"error", messageOf(model.status())}};
  for (const json& symbol : question.value("symbols", json::array())) {
    (*model)->info().symbols.push_back({symbol, 2, std::nullopt});
  }
  setStrides((*model)->graph(), question["placements"]);
  return describe(*(*model)->graph().lastNode());
}

}  // namespace
}  // namespace graphmatch

int main() try {
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << graphmatch::answer(nlohmann::json::parse(line)) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
