#include "rewrite/stated_types.h"

#include <algorithm>

#include "base/status.h"
#include "rewrite/type_checks.h"

namespace graphmatch {

absl::Status addToType(Value& value, const Type& stated) {
  Graph& graph = value.producer()->graph();
  const Type& known = value.type();
  const std::string contrast =
      cat(quote(value.name()), " is ", printable(known.toString()), ", not ", printable(stated.toString()));
  if (typesConflict(known, stated)) return invalid(contrast);
  Type type = known.kind == Type::Kind::Unknown ? stated : known;
  if (type.dtype == DType::Unknown) type.dtype = stated.dtype;
  if (!type.shape) type.shape = stated.shape;
  for (size_t axis = 0; stated.shape && type.shape && axis < stated.shape->size(); ++axis) {
    const Dim& size = (*stated.shape)[axis];
    Dim& old = (*type.shape)[axis];
    if (size.isKnown() && !old.isStatic() && size != old) old = size;
  }
  if (type == known) return absl::OkStatus();
  if (semanticsOf(graph).recordsAllTypes(graph.model().info()))
    return invalid(contrast, "; to fix a symbolic size, use gm simplify --dim");
  graph.setType(&value, type);
  return absl::OkStatus();
}

void inferOpenOutputs(Model& model) {
  const auto isOpen = [](const Value* output) {
    const Type& type = output->type();
    return !type.shape && (type.isTensor() || type.kind == Type::Kind::Unknown);
  };
  Graph& graph = model.graph();
  if (std::ranges::none_of(graph.outputs(), isOpen)) return;
  const std::unique_ptr<Model> copy = model.clone();
  semanticsOf(graph).refineTypes(*copy);
  for (Value* output : graph.outputs()) {
    const Type& found = copy->valueWithId(output->id())->type();
    if (isOpen(output) && found != output->type()) graph.setType(output, found);
  }
}

}  // namespace graphmatch
