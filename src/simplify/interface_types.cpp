#include "simplify/interface_types.h"

#include "dialect/semantics.h"

namespace graphmatch {
namespace {

Type withStaticSizesOf(const Type& found, Type stated) {
  if (!stated.shape || !found.shape || stated.shape->size() != found.shape->size())
    return stated.shape ? stated : found;
  for (size_t axis = 0; axis < found.shape->size(); ++axis) {
    if ((*found.shape)[axis].isStatic()) (*stated.shape)[axis] = (*found.shape)[axis];
  }
  return stated;
}

}  // namespace

InterfaceTypes::InterfaceTypes(Model& model) : model_(model), wasEdited_(model.edited()) {
  for (Value* input : model.graph().inputs()) inputs_.emplace_back(input, &input->type());
  for (const Value* output : model.graph().outputs()) outputs_.push_back(&output->type());
}

void InterfaceTypes::restore(bool hasChanged) {
  Graph& graph = model_.graph();
  const auto setType = [&](Value* value, const Type& type) {
    if (value->type() != type) graph.setType(value, type);
  };
  if (!semanticsOf(graph).recordsAllTypes(model_.info())) {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      Value* output = graph.outputs()[i];
      setType(output, hasChanged ? withStaticSizesOf(output->type(), *outputs_[i]) : *outputs_[i]);
    }
    for (const auto& [input, type] : inputs_) setType(input, *type);
  }
  if (!hasChanged && !wasEdited_) model_.markUnedited();
}

}  // namespace graphmatch
