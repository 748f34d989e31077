// The part of Evaluator that indexes and slices lists and constants.
#include "base/failure.h"
#include "compute/recipe.h"
#include "compute/views.h"
#include "ir/spelling.h"
#include "pattern/elements.h"
#include "pattern/evaluator.h"
#include "pattern/functions.h"
#include "pattern/needs_constant.h"

namespace graphmatch {
namespace {

using compute::Array;

/// What one subscript takes of an axis.
struct Selection {
  std::optional<compute::Stretch> stretch;  ///< For a slice.
  compute::Dims positions;                  ///< Otherwise.
  bool dropsAxis = false;                   ///< For one number.
};

Selection selectionOf(Evaluator& evaluator, const Expr& subscript, int64_t size) {
  if (subscript.is(Expr::Kind::Slice)) {
    const auto bound = [&](size_t part, int64_t absent) {
      const Term term = orFail(evaluator.evaluate(subscript.children[part]));
      return term.isNone() ? absent : orFail(evaluator.toInteger(term));
    };
    const int64_t step = bound(2, 1);
    return {
        compute::stretchOf(bound(0, step > 0 ? 0 : INT64_MAX), bound(1, step > 0 ? INT64_MAX : INT64_MIN), step, size)};
  }
  const Term term = orFail(evaluator.evaluate(subscript));
  const Tensor indices = orFail(evaluator.toTensor(term));
  bool holdsBools = indices.dtype == DType::Bool;
  forEachLeaf(term, [&](const Term& leaf) { holdsBools = holdsBools || leaf.is(Term::Kind::Bool); });
  if (indices.dims.size() > 1 || holdsBools)
    fail("a subscript is a position, a slice or a list of positions, not ", spell(term));
  Selection selection{.dropsAxis = indices.dims.empty()};
  for (const int64_t index : compute::exactArray(indices).integers())
    selection.positions.push_back(static_cast<int64_t>(orFail(indexInto(evaluator, Term::integer(index), size))));
  return selection;
}

Term subscriptOfList(Evaluator& evaluator, std::span<const Term> items, const Selection& selection) {
  if (selection.dropsAxis) return items[selection.positions[0]];
  std::vector<Term> chosen;
  const compute::Stretch stretch = selection.stretch.value_or(compute::Stretch());
  chosen.reserve(stretch.count);
  for (int64_t i = 0; i < stretch.count; ++i) chosen.push_back(items[stretch.start + i * stretch.step]);
  for (const int64_t position : selection.positions) chosen.push_back(items[position]);
  return evaluator.scratch().list(chosen);
}

Term subscriptOfTensor(Evaluator& evaluator, Tensor tensor, std::span<const Expr> subscripts) {
  if (subscripts.size() > tensor.dims.size())
    fail(tensor.type().toString(), " cannot take ", counted(subscripts.size(), "subscript"));
  size_t axis = 0;
  for (const Expr& subscript : subscripts) {
    const Array layout = Array::layout(tensor.dims);
    const Selection selection = selectionOf(evaluator, subscript, tensor.dims[axis]);
    if (selection.dropsAxis) {
      tensor = viewTensor(tensor, select(layout, axis, selection.positions[0]));
      continue;
    }
    tensor = selection.stretch ? viewTensor(tensor, slice(layout, axis, *selection.stretch))
                               : compute::takeFromTensor(tensor, axis, selection.positions);
    ++axis;
  }
  const Term result = evaluator.scratch().tensor(tensor);
  return tensor.dims.empty() ? orFail(evaluator.toNumber(result)) : result;
}

}  // namespace

absl::StatusOr<Term> Evaluator::evaluateSubscripts(const Expr& expr) {
  GM_ASSIGN_OR_RETURN(const Term base, evaluate(expr.children[0]));
  if (base.asValue() && !contentOf(base)) return needsConstant(expr, {&base, 1}, *this);
  return guarded([&] { return applySubscripts(base, std::span(expr.children).subspan(1)); });
}

absl::StatusOr<Term> Evaluator::applySubscripts(const Term& base, std::span<const Expr> subscripts) {
  if (subscripts.empty()) return base;
  if (contentOf(base)) return subscriptOfTensor(*this, *contentOf(base), subscripts);
  if (base.asValue()) return notConstant(base);
  if (!base.is(Term::Kind::List)) return invalid("expected a list or a constant before [, found ", spell(base));
  const Selection selection = selectionOf(*this, subscripts[0], std::ssize(base.items()));
  if (subscripts.size() > 1 && !selection.dropsAxis) return invalid("a list has only one axis to slice");
  return applySubscripts(subscriptOfList(*this, base.items(), selection), subscripts.subspan(1));
}

}  // namespace graphmatch
