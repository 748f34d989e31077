#include "frameworks/onnx/dialect/inference/call.h"

#include <algorithm>
#include <numeric>

#include "base/failure.h"
#include "dialect/broadcast.h"
#include "frameworks/onnx/dialect/dtype.h"

namespace graphmatch::onnx::inference {
namespace {

void stepInRowMajorOrder(std::vector<int64_t>& coordinates, const std::vector<int64_t>& dims) {
  for (size_t axis = dims.size(); axis-- > 0;) {
    ++coordinates[axis];
    if (coordinates[axis] < dims[axis]) return;
    coordinates[axis] = 0;
  }
}

}  // namespace

void giveUp() { failWith(absl::UnknownError("")); }

void applyRule(Rule rule, const Call& call) {
  try {
    rule(call);
  } catch (const Failure& failure) {
    if (!absl::IsUnknown(failure.status)) throw;
  }
}

size_t axisIn(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  need(axis >= -count && axis < count);
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

std::vector<int64_t> allAxes(size_t rank) {
  std::vector<int64_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Sizes broadcastShapes(const Sizes& a, const Sizes& b) { return broadcastTogether(a, b).sizes; }

Size elementAt(const Facts& tensor, std::span<const int64_t> coordinates) {
  const Sizes& shape = need(tensor.shape);
  if (!tensor.values) return {};
  need(shape.size() <= coordinates.size());
  int64_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t size = numberOf(shape[axis]);
    const int64_t coordinate = size == 1 ? 0 : coordinates.last(shape.size())[axis];
    need(coordinate >= 0 && coordinate < size);
    index = index * size + coordinate;
  }
  return (*tensor.values)[static_cast<size_t>(index)];
}

const Facts& Call::in(size_t input) const {
  need(has(input));
  return *inputs_[input];
}

Facts& Call::out(size_t result) const {
  need(result < results_.size());
  return results_[result];
}

Sizes Call::values(size_t input) const {
  if (const std::optional<Sizes>& known = in(input).values) return *known;
  need(in(input).smallShape());
  return Sizes(static_cast<size_t>(numberOf(productOf(shape(input)))));
}

const Term* Call::attribute(std::string_view name) const {
  const Term* term = node_.argument(name);
  need(!term || !(term->is(Term::Kind::Opaque) || term->asValue()));
  return term && !term->isNone() ? term : nullptr;
}

int64_t Call::integer(std::string_view name, std::optional<int64_t> defaultValue) const {
  const Term* term = attribute(name);
  if (!term) return need(defaultValue);
  need(term->is(Term::Kind::Int) || term->is(Term::Kind::Bool));
  return term->asInt();
}

std::string_view Call::text(std::string_view name, std::string_view defaultValue) const {
  const Term* term = attribute(name);
  return term ? term->text() : defaultValue;
}

std::vector<int64_t> Call::integers(std::string_view name, std::vector<int64_t> defaultValue) const {
  const Term* term = attribute(name);
  if (!term) return defaultValue;
  std::vector<int64_t> numbers;
  forEachLeaf(*term, [&](const Term& leaf) {
    need(leaf.is(Term::Kind::Int));
    numbers.push_back(leaf.asInt());
  });
  return numbers;
}

DType Call::dtype(std::string_view name, DType defaultValue) const {
  const Term* term = attribute(name);
  if (term && term->is(Term::Kind::Enum)) return dtypeNamed(term->text()).value_or(DType::Unknown);
  const int64_t code = integer(name, 0);
  return code == 0 ? defaultValue : dtypeOfCode(code);
}

Size Call::number(size_t input) const {
  const std::optional<Sizes>& known = in(input).values;
  return known && known->size() == 1 ? known->front() : Size();
}

std::optional<Sizes> Call::listAttribute(std::string_view name) const {
  if (!attribute(name)) return std::nullopt;
  const std::vector<int64_t> numbers = integers(name, {});
  return Sizes(numbers.begin(), numbers.end());
}

std::optional<Sizes> Call::list(std::string_view name, size_t input) const {
  if (has(input)) return values(input);
  return listAttribute(name);
}

std::optional<std::vector<int64_t>> Call::staticList(std::string_view name, size_t input) const {
  const std::optional<Sizes> sizes = list(name, input);
  if (!sizes) return std::nullopt;
  std::vector<int64_t> numbers(sizes->size());
  std::transform(sizes->begin(), sizes->end(), numbers.begin(), numberOf);
  return numbers;
}

void Call::computeValues(const std::function<Size(std::span<const int64_t>)>& element) const {
  const DType dtype = out().dtype;
  if (!tracksValuesOf(dtype)) return;
  const std::optional<std::vector<int64_t>> dims = out().smallShape();
  if (!dims) return;
  Sizes values(static_cast<size_t>(numberOf(productOf(need(out().shape)))));
  std::vector<int64_t> coordinates(dims->size());
  for (Size& value : values) {
    value = element(coordinates);
    const int64_t number = value.number().value_or(0);
    if (dtype == DType::I32 && (number < INT32_MIN || number > INT32_MAX)) value = Size();
    stepInRowMajorOrder(coordinates, *dims);
  }
  out().values = std::move(values);
}

}  // namespace graphmatch::onnx::inference
