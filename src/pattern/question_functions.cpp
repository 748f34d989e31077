// The functions of expressions that ask about types and arguments.
#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/status.h"
#include "ir/spelling.h"
#include "pattern/arithmetic.h"
#include "pattern/evaluator.h"
#include "pattern/functions.h"

namespace graphmatch {
namespace {

using Arguments = std::span<const Term>;
using Result = absl::StatusOr<Term>;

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
  for (const Dim& dim : shape) count = applyArithmetic(evaluator, "*", count, termOf(evaluator, dim));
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

/// Unlike `==`, it is false where the answer is unknown.
Result surelyEqualFunction(Evaluator& evaluator, Arguments arguments) {
  return Term::boolean(evaluator.equal(arguments[0], arguments[1]).value_or(false));
}

/// A constant shape that reshapes the first argument to the shape of the second. A size that is not static is 0 if it
/// stays at its axis, and otherwise -1, which can stand for only one.
Result reshapeSizesFunction(Evaluator& evaluator, Arguments arguments) {
  const Shape from = shapeOf(evaluator, arguments[0]).value_or(Shape());
  GM_ASSIGN_OR_RETURN(const Shape to, shapeOf(evaluator, arguments[1]));
  std::vector<Term> sizes;
  size_t openCount = 0;
  bool mayBeEmpty = false;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    const Dim& size = to[axis];
    const bool stays = size.isKnown() && axis < from.size() && from[axis] == size;
    if (size.isStatic() && size.size() > 0) {
      sizes.push_back(Term::integer(size.size()));
    } else if (stays) {
      sizes.push_back(Term::integer(0));
      mayBeEmpty |= size.isStatic() || evaluator.environment().facts->operators().semantics().dependsOnData(size);
    } else {
      sizes.push_back(Term::integer(-1));
      ++openCount;
    }
  }
  if (openCount > (mayBeEmpty ? 0 : 1)) return invalid("no constant gives the sizes of ", spell(arguments[1]));
  return evaluator.scratch().list(sizes);
}

/// A shape that expands the first argument to the shape of the second. A size that the first already has becomes 1.
Result expandSizesFunction(Evaluator& evaluator, Arguments arguments) {
  GM_ASSIGN_OR_RETURN(const Shape from, shapeOf(evaluator, arguments[0]));
  GM_ASSIGN_OR_RETURN(Shape to, shapeOf(evaluator, arguments[1]));
  for (size_t back = 1; back <= std::min(from.size(), to.size()); ++back) {
    Dim& size = to[to.size() - back];
    if (size.isKnown() && size == from[from.size() - back]) size = 1;
  }
  return termOf(evaluator, to);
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
  return Term::boolean(evaluator.isKnown(arguments[0]));
}

Result isStaticFunction(Evaluator& /*evaluator*/, Arguments arguments) {
  bool isStatic = true;
  forEachLeaf(arguments[0], [&](const Term& leaf) { isStatic = isStatic && leaf.isNumber(); });
  return Term::boolean(isStatic);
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

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr BuiltinFunction kQuestionFunctions[] = {
    {"dtype", 1, 1, dtypeFunction},
    {"shape", 1, 1, shapeFunction},
    {"rank", 1, 1, rankFunction},
    {"dim", 2, 2, dimFunction},
    {"numel", 1, 1, numelFunction},
    {"strides", 1, 1, stridesFunction},
    {"device", 1, 1, deviceFunction},
    {"layout", 1, 1, layoutFunction},
    {"is_float", 1, 1, isFloatFunction},
    {"broadcasts_to", 2, 2, broadcastsToFunction},
    {"surely_equal", 2, 2, surelyEqualFunction},
    {"reshape_sizes", 2, 2, reshapeSizesFunction},
    {"expand_sizes", 2, 2, expandSizesFunction},
    {"is_static", 1, 1, isStaticFunction},
    {"is_scalar", 1, 1, isScalarFunction},
    {"is_constant", 1, 1, isConstantFunction},
    {"is_tensor", 1, 1, isTensorFunction},
    {"absent", 1, 1, [](Evaluator&, Arguments a) -> Result { return Term::boolean(a[0].isNone()); }},
    {"present", 1, 1, [](Evaluator&, Arguments a) -> Result { return Term::boolean(!a[0].isNone()); }},
    {"has_shape", 1, 1, hasShapeFunction},
    {"same_einsum", 2, BuiltinFunction::kAnyNumber, sameEinsumFunction},
    {"uses", 1, 1, usesFunction},
    {"results", 1, 1, resultsFunction},
    {"version", 0, 0, versionFunction},
    {"if", 3, 3, nullptr},
    {"like", 1, 2, nullptr},
};

}  // namespace

BuiltinFunctions questionFunctions() { return kQuestionFunctions; }

}  // namespace graphmatch
