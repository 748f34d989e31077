#include "frameworks/onnx/dialect/inference/facts.h"

#include <algorithm>
#include <functional>
#include <iterator>

#include "graphmatch/base/limits.h"

namespace graphmatch::onnx::inference {

Facts Facts::of(const Type& type) {
  Facts facts{type.dtype};
  if (type.shape)
    std::transform(type.shape->begin(), type.shape->end(), std::back_inserter(facts.shape.emplace()), Size::of);
  return facts;
}

Facts Facts::of(const Tensor& tensor) {
  Facts facts{.dtype = tensor.dtype, .shape = Sizes(tensor.dims.begin(), tensor.dims.end()), .constant = &tensor};
  if (!tracksValuesOf(tensor.dtype) || !facts.smallShape()) return facts;
  if (const auto numbers = tensor.toInts(); numbers.ok()) facts.values.emplace(numbers->begin(), numbers->end());
  return facts;
}

Facts Facts::ofLiteral(const Term& literal) {
  if (literal.asTensor()) return of(*literal.asTensor());
  const bool isList = literal.is(Term::Kind::List);
  const std::span<const Term> numbers = isList ? literal.items() : std::span(&literal, 1);
  if (!std::all_of(numbers.begin(), numbers.end(), std::mem_fn(&Term::isNumberOrBool))) return {};
  Facts facts{.shape = isList ? Sizes{std::ssize(numbers)} : Sizes()};
  const auto isWhole = [](const Term& number) { return number.is(Term::Kind::Int); };
  if (facts.smallShape() && std::all_of(numbers.begin(), numbers.end(), isWhole))
    std::transform(numbers.begin(), numbers.end(), std::back_inserter(facts.values.emplace()),
                   std::mem_fn(&Term::asInt));
  return facts;
}

std::optional<std::vector<int64_t>> Facts::smallShape() const {
  if (!shape || !Size(kMostValues).isAtLeast(productOf(*shape))) return std::nullopt;
  std::vector<int64_t> dims;
  for (const Size& size : *shape) {
    dims.push_back(size.number().value_or(-1));
    if (dims.back() < 0 || dims.back() > kMostValues) return std::nullopt;
  }
  return dims;
}

bool looksMadeUp(std::string_view symbol) {
  if (symbol == "d") return true;
  return symbol.starts_with("d_") && symbol.find_first_not_of("0123456789", 2) == std::string_view::npos;
}

Facts statedFacts(const Value& value) {
  return value.constant() ? Facts::of(*value.constant()) : Facts::of(value.type());
}

Type typeOf(const Facts& facts) {
  if (facts.dtype == DType::Unknown && !facts.shape) return {};
  Type type = Type::tensor(facts.dtype, std::nullopt);
  if (facts.shape) {
    std::transform(facts.shape->begin(), facts.shape->end(), std::back_inserter(type.shape.emplace()),
                   std::mem_fn(&Size::toDim));
  }
  return type;
}

bool contradict(const Facts& facts, const Type& stated) {
  if (facts.dtype != DType::Unknown && stated.dtype != DType::Unknown && facts.dtype != stated.dtype) return true;
  if (!facts.shape || !stated.shape) return false;
  const auto mayBeEqual = [](const Size& size, const Dim& dim) {
    return !size.number() || !dim.isStatic() || size.is(dim.size());
  };
  return !std::equal(facts.shape->begin(), facts.shape->end(), stated.shape->begin(), stated.shape->end(), mayBeEqual);
}

void complete(Facts& facts, const Type& stated) {
  if (contradict(facts, stated)) facts = {};
  if (facts.dtype == DType::Unknown) facts.dtype = stated.dtype;
  if (!stated.shape) return;
  if (!facts.shape) facts.shape.emplace(stated.shape->size());
  for (size_t axis = 0; axis < stated.shape->size(); ++axis) {
    Size& size = (*facts.shape)[axis];
    const Dim& dim = (*stated.shape)[axis];
    if (size.isKnown() && !(size.mentionsMadeUpSymbol() && dim.isStatic())) continue;
    size = looksMadeUp(dim.expression()) ? Size::symbol(dim.expression(), /*madeUp=*/true) : Size::of(dim);
  }
}

Facts common(const Facts& a, const Facts& b) {
  Facts facts{a.dtype == b.dtype ? a.dtype : DType::Unknown};
  if (!a.shape || !b.shape || a.shape->size() != b.shape->size()) return facts;
  const auto shared = [](const Size& x, const Size& y) { return x.is(y) ? x : Size(); };
  std::transform(a.shape->begin(), a.shape->end(), b.shape->begin(), std::back_inserter(facts.shape.emplace()), shared);
  return facts;
}

void dropImpossibleSizes(Facts& facts) {
  if (facts.shape && facts.shape->size() > limits::kRank) facts = {facts.dtype};
  if (!facts.shape) return;
  std::replace_if(
      facts.shape->begin(), facts.shape->end(), [](const Size& size) { return size.number().value_or(0) < 0; }, Size());
}

}  // namespace graphmatch::onnx::inference
