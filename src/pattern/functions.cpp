#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <absl/strings/ascii.h>

#include "base/status.h"
#include "ir/spelling.h"
#include "pattern/evaluator.h"
#include "pattern/tensor_math.h"

namespace graphmatch {
namespace {

using Arguments = std::span<const Term>;
using Result = absl::StatusOr<Term>;

Result keepTensor(Evaluator& evaluator, absl::StatusOr<Tensor> tensor) {
  if (!tensor.ok()) return tensor.status();
  return evaluator.scratch().tensor(*std::move(tensor));
}

absl::Status unknown(std::string_view property, const Term& term) {
  return term.isNone() ? invalid("an absent argument has no ", property)
                       : invalid("the ", property, " of ", spell(term), " is unknown");
}

// Questions about types.

absl::StatusOr<DType> dtypeOf(const Evaluator& evaluator, const Term& term) {
  if (term.asValue() && term.asValue()->type().dtype != DType::Unknown) return term.asValue()->type().dtype;
  if (const Tensor* content = evaluator.contentOf(term)) return content->dtype;
  return unknown("dtype", term);
}

absl::StatusOr<Shape> shapeOf(const Evaluator& evaluator, const Term& term) {
  if (term.asValue() && term.asValue()->type().shape) return *term.asValue()->type().shape;
  if (const Tensor* content = evaluator.contentOf(term)) return Shape(content->dims.begin(), content->dims.end());
  if (term.isNumber()) return Shape();
  return unknown("shape", term);
}

Term termOf(Evaluator& evaluator, const Dim& dim) {
  return dim.isStatic() ? Term::integer(dim.size()) : Term::opaque(evaluator.scratch().text(dim.expression()));
}

Term termOf(Evaluator& evaluator, const Shape& dims) {
  std::vector<Term> items;
  for (const Dim& dim : dims) items.push_back(termOf(evaluator, dim));
  return evaluator.scratch().list(items);
}

absl::StatusOr<size_t> indexInto(Evaluator& evaluator, const Term& index, size_t size) {
  GM_ASSIGN_OR_RETURN(const int64_t position, evaluator.toInteger(index));
  const auto count = static_cast<int64_t>(size);
  if (position < -count || position >= count) return invalid("there is no position ", position, " among ", size);
  return static_cast<size_t>(position < 0 ? position + count : position);
}

Result dtypeFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const DType dtype, dtypeOf(evaluator, arguments[0]));
  return Term::dtype(dtype);
}

Result isFloatFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const DType dtype, dtypeOf(evaluator, arguments[0]));
  return Term::boolean(isFloating(dtype));
}

Result shapeFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Shape shape, shapeOf(evaluator, arguments[0]));
  return termOf(evaluator, shape);
}

Result rankFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Shape shape, shapeOf(evaluator, arguments[0]));
  return Term::integer(std::ssize(shape));
}

Result dimFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Shape shape, shapeOf(evaluator, arguments[0]));
  GM_ASSIGN_OR_RETURN(const size_t axis, indexInto(evaluator, arguments[1], shape.size()));
  return termOf(evaluator, shape[axis]);
}

Result numelFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Shape shape, shapeOf(evaluator, arguments[0]));
  Term count = Term::integer(1);
  for (const Dim& dim : shape) {
    GM_ASSIGN_OR_RETURN(count, applyArithmetic(evaluator, "*", count, termOf(evaluator, dim)));
  }
  return count;
}

Result stridesFunction(Evaluator& evaluator, Arguments arguments) {
  const Value* value = arguments[0].asValue();
  if (!value || !value->type().strides) return unknown("strides", arguments[0]);
  return termOf(evaluator, *value->type().strides);
}

Result deviceFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  const Value* value = arguments[0].asValue();
  const std::string_view name = value ? value->type().device : arguments[0].text();
  if (name.empty()) return unknown("device", arguments[0]);
  return Term::enumerator(Term::EnumKind::Device, name);
}

Result layoutFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  const Value* value = arguments[0].asValue();
  if (!value) return Term::enumerator(Term::EnumKind::Layout, arguments[0].text());
  if (!value->type().isTensor()) return unknown("layout", arguments[0]);
  const std::string_view name = value->type().layout;
  return Term::enumerator(Term::EnumKind::Layout, name.empty() ? "strided" : name);
}

/// Whether the first argument broadcasts against the second without enlarging it.
Result broadcastsToFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Shape small, shapeOf(evaluator, arguments[0]));
  if (small.empty()) return Term::boolean(true);
  GM_ASSIGN_OR_RETURN(const Shape large, shapeOf(evaluator, arguments[1]));
  if (small.size() > large.size()) return Term::boolean(false);
  for (size_t back = 1; back <= small.size(); ++back) {
    const Dim& a = small[small.size() - back];
    const Dim& b = large[large.size() - back];
    if (a == Dim(1)) continue;
    GM_ASSIGN_OR_RETURN(const bool same, evaluator.equal(termOf(evaluator, a), termOf(evaluator, b)));
    if (!same) return Term::boolean(false);
  }
  return Term::boolean(true);
}

// Questions about arguments.

Result isScalarFunction(Evaluator& evaluator, Arguments arguments) {
  const Tensor* content = evaluator.contentOf(arguments[0]);
  if (!content) return Term::boolean(arguments[0].isNumber());
  const Value* value = arguments[0].asValue();
  if (content->elementCount() != 1) return Term::boolean(false);
  for (const Node* node : evaluator.environment().nodes) {
    const bool reads = std::find(node->operands().begin(), node->operands().end(), value) != node->operands().end();
    if (reads && !actsAsScalar(value, *content, *node)) return Term::boolean(false);
  }
  return Term::boolean(true);
}

Result isConstantFunction(Evaluator& evaluator, Arguments arguments) {
  bool known = true;
  forEachLeaf(arguments[0], [&](const Term& leaf) { known = known && (!leaf.asValue() || evaluator.contentOf(leaf)); });
  return Term::boolean(known);
}

Result isTensorFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  const Value* value = arguments[0].asValue();
  if (value && value->type().kind == Type::Kind::Unknown) return unknown("type", arguments[0]);
  return Term::boolean(value ? value->type().isTensor() : arguments[0].asTensor() != nullptr);
}

Result hasShapeFunction(Evaluator& evaluator, Arguments arguments) {
  return Term::boolean(shapeOf(evaluator, arguments[0]).ok());
}

/// An einsum equation without spaces, and with its letters renamed in order of appearance.
std::string relabelled(std::string_view equation) {
  std::string letters;
  std::string result;
  for (const char c : equation) {
    const bool isLetter = absl::ascii_isalpha(static_cast<unsigned char>(c));
    if (isLetter && letters.find(c) == std::string::npos) letters += c;
    if (c != ' ') result += isLetter ? static_cast<char>('A' + letters.find(c)) : c;
  }
  return result;
}

/// Whether the first equation is one of the others. Without an arrow the letters set the result's order, and matter.
Result sameEinsumFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  const auto isText = [](const Term& term) { return term.is(Term::Kind::String); };
  if (!std::all_of(arguments.begin(), arguments.end(), isText)) return invalid("same_einsum() needs strings");
  const std::string_view equation = arguments[0].text();
  return Term::boolean(std::any_of(arguments.begin() + 1, arguments.end(), [&](const Term& other) {
    const bool hasArrow = equation.find("->") != std::string_view::npos;
    return hasArrow ? relabelled(equation) == relabelled(other.text()) : equation == other.text();
  }));
}

Result usesFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  if (!arguments[0].asValue()) return invalid("uses() needs a value, not ", spell(arguments[0]));
  return Term::integer(static_cast<int64_t>(arguments[0].asValue()->useCount()));
}

/// How many results the node that makes the value has.
Result resultsFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  if (!arguments[0].asValue()) return invalid("results() needs a value, not ", spell(arguments[0]));
  return Term::integer(std::ssize(arguments[0].asValue()->producer()->results()));
}

Result versionFunction(Evaluator& evaluator, Arguments /*arguments*/) {
  const GraphFacts* facts = evaluator.environment().facts;
  const std::optional<int64_t> version = facts ? versionFor(facts->operators().model().info(), "") : std::nullopt;
  if (!version) return invalid("the model states no version");
  return Term::integer(*version);
}

// Lists and tensors.

Result lenFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Term list, evaluator.toList(arguments[0]));
  return Term::integer(std::ssize(list.items()));
}

Result itemFunction(Evaluator& evaluator, Arguments arguments) {
  if (arguments.size() == 1) return evaluator.toNumber(arguments[0]);
  GM_ASSIGN_OR_RETURN(const Term list, evaluator.toList(arguments[0]));
  GM_ASSIGN_OR_RETURN(const size_t index, indexInto(evaluator, arguments[1], list.items().size()));
  return list.items()[index];
}

Result applyReal(Evaluator& evaluator, const Term& term, double (*apply)(double)) {
  if (term.isNumber()) return Term::floating(apply(term.asFloat()));
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(term));
  return keepTensor(evaluator, mapTensor(tensor, isFloating(tensor.dtype) ? tensor.dtype : DType::F32, apply));
}

Result isFiniteFunction(Evaluator& evaluator, Arguments arguments) {
  if (arguments[0].isNumber()) return Term::boolean(std::isfinite(arguments[0].asFloat()));
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  GM_ASSIGN_OR_RETURN(const std::vector<double> numbers, numbersOf(tensor));
  return Term::boolean(std::all_of(numbers.begin(), numbers.end(), [](double x) { return std::isfinite(x); }));
}

Result reshapeFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  GM_ASSIGN_OR_RETURN(std::vector<int64_t> dims, evaluator.toIntegers(arguments[1]));
  return keepTensor(evaluator, reshapeTensor(tensor, std::move(dims)));
}

/// Reverses the axes, orders them as a list says, or swaps two.
Result transposeFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  std::vector<int64_t> order(tensor.dims.size());
  std::iota(order.begin(), order.end(), 0);
  if (arguments.size() == 1) {
    std::reverse(order.begin(), order.end());
  } else if (arguments.size() == 2) {
    GM_ASSIGN_OR_RETURN(order, evaluator.toIntegers(arguments[1]));
  } else {
    GM_ASSIGN_OR_RETURN(const size_t first, indexInto(evaluator, arguments[1], order.size()));
    GM_ASSIGN_OR_RETURN(const size_t second, indexInto(evaluator, arguments[2], order.size()));
    std::swap(order[first], order[second]);
  }
  return keepTensor(evaluator, permuteTensor(tensor, order));
}

/// Joins a list of lists, or a list of tensors along an axis.
Result concatFunction(Evaluator& evaluator, Arguments arguments) {
  const std::span<const Term> parts = arguments[0].items();
  if (!parts.empty() &&
      std::all_of(parts.begin(), parts.end(), [](const Term& part) { return part.is(Term::Kind::List); })) {
    std::vector<Term> items;
    for (const Term& part : parts) items.insert(items.end(), part.items().begin(), part.items().end());
    return evaluator.scratch().list(items);
  }
  std::vector<Tensor> tensors;
  for (const Term& part : parts) {
    GM_ASSIGN_OR_RETURN(tensors.emplace_back(), evaluator.toTensor(part));
  }
  GM_ASSIGN_OR_RETURN(const int64_t axis, evaluator.toInteger(arguments.size() > 1 ? arguments[1] : Term::integer(0)));
  return keepTensor(evaluator, concatTensors(tensors, axis));
}

Result castFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Tensor tensor, evaluator.toTensor(arguments[0]));
  const std::optional<DType> dtype = dtypeNamed(arguments[1].text());
  if (!dtype) return invalid("expected a dtype, found ", spell(arguments[1]));
  return keepTensor(evaluator, castTensor(tensor, *dtype));
}

/// `tensor(f32[2], [1, 2])`; one number fills it, and with none it has no data.
Result tensorFunction(Evaluator& evaluator, Arguments arguments) {
  const Tensor* form = arguments[0].asTensor();
  if (!form) return invalid("tensor() needs a type such as f32[2], not ", spell(arguments[0]));
  if (arguments.size() == 1) return arguments[0];
  if (!arguments[1].is(Term::Kind::List)) {
    GM_ASSIGN_OR_RETURN(const Term fill, evaluator.toNumber(arguments[1]));
    GM_ASSIGN_OR_RETURN(Tensor filled, Tensor::fromDoubles(form->dtype, {}, std::array{fill.asFloat()}));
    filled.dims = form->dims;
    filled.strides.resize(filled.dims.size());
    return evaluator.scratch().tensor(filled);
  }
  if (!isFloating(form->dtype)) {
    GM_ASSIGN_OR_RETURN(const std::vector<int64_t> integers, evaluator.toIntegers(arguments[1]));
    return keepTensor(evaluator, Tensor::fromInts(form->dtype, form->dims, integers));
  }
  std::vector<double> reals;
  for (const Term& item : arguments[1].items()) {
    GM_ASSIGN_OR_RETURN(const Term number, evaluator.toNumber(item));
    reals.push_back(number.asFloat());
  }
  return keepTensor(evaluator, Tensor::fromDoubles(form->dtype, form->dims, reals));
}

// The spellings of terms that have no literal.

template <Term::EnumKind Kind>
Result enumFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  return Term::enumerator(Kind, arguments[0].text());
}

template <Term::ListKind Kind>
Result listFunction(Evaluator& evaluator, Arguments arguments) {
  return evaluator.scratch().list(arguments, Kind);
}

constexpr size_t kAnyNumber = SIZE_MAX;

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr BuiltinFunction kFunctions[] = {
    {"dtype", 1, 1, dtypeFunction},
    {"shape", 1, 1, shapeFunction},
    {"rank", 1, 1, rankFunction},
    {"dim", 2, 2, dimFunction},
    {"numel", 1, 1, numelFunction},
    {"strides", 1, 1, stridesFunction},
    {"device", 1, 1, deviceFunction},
    {"layout", 1, 1, layoutFunction},
    {"is_float", 1, 1, isFloatFunction},
    {"is_finite", 1, 1, isFiniteFunction},
    {"broadcasts_to", 2, 2, broadcastsToFunction},
    {"is_scalar", 1, 1, isScalarFunction},
    {"is_constant", 1, 1, isConstantFunction},
    {"is_tensor", 1, 1, isTensorFunction},
    {"absent", 1, 1, [](Evaluator&, Arguments a) -> Result { return Term::boolean(a[0].isNone()); }},
    {"present", 1, 1, [](Evaluator&, Arguments a) -> Result { return Term::boolean(!a[0].isNone()); }},
    {"has_shape", 1, 1, hasShapeFunction},
    {"same_einsum", 2, kAnyNumber, sameEinsumFunction},
    {"uses", 1, 1, usesFunction},
    {"results", 1, 1, resultsFunction},
    {"version", 0, 0, versionFunction},
    {"len", 1, 1, lenFunction},
    {"item", 1, 2, itemFunction},
    {"sqrt", 1, 1, [](Evaluator& e, Arguments a) { return applyReal(e, a[0], [](double x) { return std::sqrt(x); }); }},
    {"abs", 1, 1, [](Evaluator& e, Arguments a) { return applyReal(e, a[0], [](double x) { return std::abs(x); }); }},
    {"reshape", 2, 2, reshapeFunction},
    {"transpose", 1, 3, transposeFunction},
    {"concat", 1, 2, concatFunction},
    {"cast", 2, 2, castFunction},
    {"tensor", 1, 2, tensorFunction},
    {"memory_format", 1, 1, enumFunction<Term::EnumKind::MemoryFormat>},
    {"operator", 1, 1, enumFunction<Term::EnumKind::Operator>},
    {"opaque", 1, 1, [](Evaluator&, Arguments a) -> Result { return Term::opaque(a[0].text()); }},
    {"dict", 0, kAnyNumber, listFunction<Term::ListKind::Dict>},
    {"complex", 2, 2, listFunction<Term::ListKind::Complex>},
    {"unknown", 1, kAnyNumber, listFunction<Term::ListKind::Unknown>},
    {"if", 3, 3, nullptr},
    {"like", 1, 2, nullptr},
};

}  // namespace

std::span<const BuiltinFunction> builtinFunctions() { return kFunctions; }

const BuiltinFunction* findFunction(std::string_view name) {
  const auto* found = std::find_if(std::begin(kFunctions), std::end(kFunctions),
                                   [&](const BuiltinFunction& function) { return function.name == name; });
  return found == std::end(kFunctions) ? nullptr : found;
}

}  // namespace graphmatch
