#include "frameworks/torch/dialect/call.h"

#include <algorithm>

namespace graphmatch::aten {

Call::Call(const Node& node, Operators& operators, TypeOf typeOf)
    : node_(node), operators_(operators), name_(atenName(node.op())) {
  for (const Value* operand : node.operands()) {
    const Type& type = typeOf(*operand);
    if (!type.isTensor() && type.kind != Type::Kind::Unknown) continue;
    types_.push_back(&type);
  }
  const auto isUntyped = [](const Type* type) { return !type->shape || type->dtype == DType::Unknown; };
  if (std::any_of(types_.begin(), types_.end(), isUntyped)) types_.clear();
  for (const Type* type : types_) tensors_.push_back(geometryOf(*type, operators.model().info().symbols));
}

Term Call::argument(std::string_view name) const {
  const Term* term = operators_.argumentOf(node_, name);
  return term ? *term : Term();
}

Size Call::sizeOf(const Term& term) const {
  if (term.is(Term::Kind::Int)) return term.asInt();
  const Value* value = term.asValue();
  if (!value || value->type().kind != Type::Kind::Int) return {};
  // A number without a hint comes from the data, and may be negative, which a Size's symbols are not.
  const Dim& scalar = value->type().scalar;
  return scalar.hint() ? Size::parse(scalar, operators_.model().info().symbols) : Size();
}

Sizes Call::sizes(std::string_view name) const {
  const Term term = argument(name);
  if (term.isNone()) return {};
  Sizes sizes;
  forEachLeaf(term, [&](const Term& item) { sizes.push_back(sizeOf(item)); });
  return sizes;
}

std::optional<size_t> Call::axisOf(const Term& term, size_t rank) {
  if (!term.is(Term::Kind::Int)) return std::nullopt;
  const auto count = static_cast<int64_t>(rank);
  const int64_t index = term.asInt();
  // Some operators let a tensor of rank 0 have an axis.
  if (rank == 0 && (index == 0 || index == -1)) return std::nullopt;
  if (index < -count || index >= count) return reject("there is no axis ", index, " among ", rank);
  return index < 0 ? index + count : index;
}

std::optional<size_t> Call::axis(std::string_view name, size_t rank) { return axisOf(argument(name), rank); }

std::optional<std::vector<size_t>> Call::axes(std::string_view name, size_t rank) {
  const Term term = argument(name);
  std::vector<size_t> indices;
  for (const Term& item : term.is(Term::Kind::List) ? term.items() : std::span(&term, 1)) {
    const std::optional<size_t> index = axisOf(item, rank);
    if (!index) return std::nullopt;
    if (std::find(indices.begin(), indices.end(), *index) != indices.end()) {
      return reject("the axis ", *index, " is named twice");
    }
    indices.push_back(*index);
  }
  return indices;
}

}  // namespace graphmatch::aten
