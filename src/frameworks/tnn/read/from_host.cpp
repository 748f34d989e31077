#include "base/status.h"
#include "frameworks/tnn/file/envelope.h"
#include "frameworks/tnn/file/host_params.h"
#include "frameworks/tnn/file/tokens.h"
#include "frameworks/tnn/host.h"
#include "frameworks/tnn/read/builder.h"
#include "frameworks/tnn/read/scopes.h"

namespace graphmatch::tnn {
namespace {

absl::Status addHostInputs(NetBuilder& builder, const NetStructure& structure, const NetResource& resource) {
  for (const auto& typed : structure.input_data_type_map) {
    if (!structure.inputs_shape_map.contains(typed.first))
      return invalid("the input ", quote(typed.first), " has no shape");
  }
  for (const auto& [name, sizes] : structure.inputs_shape_map) {
    const auto typed = structure.input_data_type_map.find(name);
    const DType dtype = typed == structure.input_data_type_map.end() ? DType::Unknown : typed->second;
    GM_RETURN_IF_ERROR(builder.addInput(name, dtype, sizes).status());
  }
  for (const auto& [name, tensor] : resource.constant_map) {
    GM_RETURN_IF_ERROR(within(cat("constant ", quote(name)), tensor.validate()));
    GM_RETURN_IF_ERROR(builder.addConstant(name, &tensor));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Argument>> argumentsOf(const LayerInfo& layer, const NetResource& resource, Arena& arena) {
  const bool needsNames = !namedTokens(layer.type).empty();
  std::vector<Argument> arguments;
  for (const LayerParam& param : layer.params) {
    if (param.name.empty() && needsNames) return invalid("the parameters of a ", layer.type, " need names");
    const Term term = termOf(param.value, arena);
    arguments.push_back(param.name.empty() ? Argument::positional(term) : Argument::keyword(param.name, term));
  }
  if (const auto weights = resource.resource_map.find(layer.name); weights != resource.resource_map.end()) {
    for (const auto& [name, tensor] : weights->second) {
      GM_RETURN_IF_ERROR(within(cat("weight ", quote(name)), tensor.validate()));
      arguments.push_back(Argument::keyword(name, Term::tensor(tensor)));
    }
  }
  ViewSet names;
  for (const Argument& argument : arguments) {
    if (argument.name.empty() || names.insert(argument.name).second) continue;
    return invalid("two of its parameters and weights are called ", quote(argument.name));
  }
  return arguments;
}

absl::Status addHostNet(Graph& graph, NetBuilder& builder, const NetStructure& structure, const NetResource& resource) {
  GM_RETURN_IF_ERROR(addHostInputs(builder, structure, resource));
  std::vector<std::string_view> names;
  names.reserve(structure.layers.size());
  for (const LayerInfo& layer : structure.layers) names.emplace_back(layer.name);
  const std::vector<const Scope*> scopes = scopesFromNames(graph.model(), names);
  Arena arena;
  for (size_t i = 0; i < names.size(); ++i) {
    const LayerInfo& layer = structure.layers[i];
    if (layer.type.empty()) return invalid("layer ", quote(layer.name), " has no type");
    const absl::StatusOr<std::vector<Argument>> arguments = argumentsOf(layer, resource, arena);
    if (!arguments.ok()) return within(cat("layer ", quote(layer.name)), arguments.status());
    const std::vector<std::string_view> inputs(layer.inputs.begin(), layer.inputs.end());
    const std::vector<std::string_view> outputs(layer.outputs.begin(), layer.outputs.end());
    GM_RETURN_IF_ERROR(builder.addLayer({layer.type, layer.name, inputs, outputs, *arguments, scopes[i]}));
  }
  for (const std::string& output : structure.outputs) GM_RETURN_IF_ERROR(builder.addOutput(output));
  return absl::OkStatus();
}

}  // namespace

absl::Status fromHost(Graph& graph, const NetStructure* structure, const NetResource* resource) {
  if (!structure) return invalid("fromInterpreted needs a NetStructure");
  Model& model = graph.model();
  if (&graph != &model.graph() || graph.size() > 0 || !graph.inputs().empty()) {
    return absl::FailedPreconditionError("fromInterpreted needs an empty graph that stands alone");
  }
  const NetResource none;
  if (!resource) resource = &none;
  NetBuilder builder(graph);
  if (absl::Status status = addHostNet(graph, builder, *structure, *resource); !status.ok()) {
    builder.abandon();
    return status;
  }
  auto envelope = std::make_unique<NetEnvelope>();
  envelope->layerIds = builder.finish();
  envelope->otherResources = resource->resource_map;
  for (const LayerInfo& layer : structure->layers) {
    const auto weights = envelope->otherResources.find(layer.name);
    if (weights != envelope->otherResources.end() && !weights->second.empty()) envelope->otherResources.erase(weights);
  }
  model.info().format = Format::Tnn;
  model.info().dialect = Dialect::Tnn;
  model.setEnvelope(std::move(envelope));
  model.markUnedited();
  return absl::OkStatus();
}

}  // namespace graphmatch::tnn
