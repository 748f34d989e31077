#include "run/symbol_values.h"

#include <algorithm>
#include <set>

#include "base/failure.h"
#include "run/size_formula.h"

namespace graphmatch {
namespace {

SymbolRange rangeOf(const Model& model, std::string_view symbol) {
  const std::vector<SymbolRange>& ranges = model.info().symbols;
  const auto found =
      std::find_if(ranges.begin(), ranges.end(), [&](const SymbolRange& range) { return range.symbol == symbol; });
  return found == ranges.end() ? SymbolRange() : *found;
}

std::set<std::string> symbolsOf(const Model& model) {
  std::set<std::string> symbols;
  for (size_t id = 0; id < model.valueIdLimit(); ++id) {
    const Type& type = model.valueWithId(id)->type();
    for (const Dim& dim : type.shape.value_or(Shape{type.scalar})) {
      if (!dim.isSymbolic()) continue;
      symbols.insert(dim.expression());
      symbols.merge(symbolsIn(dim));
    }
  }
  return symbols;
}

}  // namespace

absl::Status SymbolValues::checkRange(const Model& model, std::string_view symbol, int64_t value) {
  // An exporter records a least size of 2 where it only assumes that 0 and 1 are no special cases.
  constexpr int64_t kAssumedLeast = 2;
  const SymbolRange range = rangeOf(model, symbol);
  const int64_t least = range.min.value_or(0) > kAssumedLeast ? *range.min : 0;
  if (value < least) return invalid(printable(symbol), " must be at least ", least, ", not ", value);
  if (range.max && value > *range.max)
    return invalid(printable(symbol), " must be at most ", *range.max, ", not ", value);
  return absl::OkStatus();
}

void SymbolValues::check(const Model& model, const Fixed& fixed) {
  if (fixed.empty()) return;
  const std::set<std::string> symbols = symbolsOf(model);
  for (const auto& [symbol, value] : fixed) {
    if (!symbols.contains(symbol))
      fail("the model has no symbolic size ", quote(symbol), didYouMean(symbol, {symbols.begin(), symbols.end()}));
    orFail(checkRange(model, symbol, value));
  }
}

std::optional<int64_t> SymbolValues::known(std::string_view symbol) const {
  const auto found = values_.find(symbol);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int64_t> SymbolValues::knownSize(const Dim& dim) const {
  if (dim.isStatic()) return dim.size();
  if (!dim.isSymbolic()) return std::nullopt;
  if (const std::optional<int64_t> value = known(dim.expression())) return value;
  return evaluateFormula(dim.expression(), [&](std::string_view symbol) { return known(symbol); });
}

std::optional<compute::Dims> SymbolValues::knownSizes(const Shape& shape) const {
  compute::Dims dims;
  for (const Dim& dim : shape) {
    const std::optional<int64_t> size = knownSize(dim);
    if (!size || *size < 0) return std::nullopt;
    dims.push_back(*size);
  }
  return dims;
}

int64_t SymbolValues::nextValue(std::string_view symbol) {
  // Distinct values are odd, since the fixed sizes of a model seldom are.
  constexpr int64_t kFirstDistinct = 3;
  // The usual strides and numbers of heads divide this.
  constexpr int64_t kEqual = 16;
  const SymbolRange range = rangeOf(model_, symbol);
  const int64_t small = choice_ == Choice::Equal ? kEqual : floor_ + kFirstDistinct + 2 * chosenCount_;
  ++chosenCount_;
  const int64_t raised = small < range.min.value_or(0) ? compute::addSizes(*range.min, small) : small;
  return std::min(raised, range.max.value_or(raised));
}

int64_t SymbolValues::valueOf(std::string_view symbol, std::optional<int64_t> hint) {
  if (const std::optional<int64_t> value = known(symbol)) return *value;
  const int64_t value = hint && choice_ == Choice::Example ? *hint : nextValue(symbol);
  values_.emplace(symbol, value);
  return value;
}

int64_t SymbolValues::choose(const Dim& dim) {
  if (dim.isStatic()) return dim.size();
  if (!dim.isSymbolic()) return choice_ == Choice::Example ? valueOf("", std::nullopt) : nextValue("");
  const std::string& text = dim.expression();
  if (known(text) || !isFormula(text)) return valueOf(text, dim.hint());
  if (const std::optional<int64_t> size = knownSize(dim)) return *size;
  if (dim.hint() && choice_ == Choice::Example) return dim.size();
  const std::optional<int64_t> value =
      evaluateFormula(text, [&](std::string_view symbol) { return valueOf(symbol, std::nullopt); });
  if (!value) fail("the size ", printable(text), " has no value");
  return *value;
}

compute::Dims SymbolValues::choose(const Shape& shape) {
  compute::Dims dims;
  for (const Dim& dim : shape) dims.push_back(choose(dim));
  return dims;
}

absl::Status SymbolValues::learn(const Shape& shape, const compute::Dims& dims) {
  if (shape.size() != dims.size()) return invalid("the ranks differ");
  SymbolValues learnt = *this;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const Dim& dim = shape[axis];
    const std::string& text = dim.expression();
    std::optional<int64_t> expected = dim.isStatic() ? dim.hint() : learnt.known(text);
    if (!expected) expected = evaluateFormula(text, [&](std::string_view symbol) { return learnt.known(symbol); });
    if (expected && *expected != dims[axis]) {
      return dim.isStatic() ? invalid("axis ", axis, " must be ", *expected)
                            : invalid(printable(text), " is ", *expected, " elsewhere");
    }
    if (!dim.isSymbolic()) continue;
    GM_RETURN_IF_ERROR(checkRange(model_, text, dims[axis]));
    learnt.values_.emplace(text, dims[axis]);
  }
  values_ = std::move(learnt.values_);
  return absl::OkStatus();
}

}  // namespace graphmatch
