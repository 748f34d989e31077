#include "run/given_inputs.h"

#include <algorithm>

#include "base/failure.h"
#include "compute/recipe_storage.h"
#include "compute/rounding.h"
#include "compute/tensors.h"
#include "compute/views.h"
#include "ir/elements.h"
#include "ir/names.h"
#include "ir/spelling.h"
#include "run/model_run.h"

namespace graphmatch {
namespace {

using compute::Array;
using compute::Datum;

/// A weight counts if the file lets a caller override it.
const Value* inputNamed(const Graph& graph, std::string_view name) {
  const std::string_view meant = nameMeantBy(name, graph);
  for (const Value* input : graph.inputs()) {
    if (input->name() != meant) continue;
    if (input->isWeight() && input->constant()) fail(quote(name), " is a weight, not an input");
    return input;
  }
  constexpr std::string_view kPositional = "arr_";
  const std::vector<const Value*> inputs = userInputsOf(graph);
  const int64_t position = name.starts_with(kPositional) ? parseInt(name.substr(kPositional.size())).value_or(-1) : -1;
  if (position >= 0 && position < std::ssize(inputs)) return inputs[position];
  const auto nameOfInput = [](const Value* input) { return quote(input->name()); };
  fail("the model has no input ", quote(name), inputs.empty() ? "" : "; it has ", join(inputs, ", ", nameOfInput));
}

Array inDtype(const Array& given, DType wanted) {
  if (wanted == DType::Unknown || wanted == given.dtype) return given;
  const bool hasOwnArrays = isStorable(wanted) && wanted != DType::BF16;
  if (hasOwnArrays || isFloating(wanted) != given.isReal()) fail("the dtypes differ");
  return compute::fitted(given, wanted);
}

Datum numberFor(const Value& input, const Array& given, SymbolValues& symbols) {
  const Type& type = input.type();
  if (input.role() == Role::Literal) {
    const Term& literal = input.stored().literal;
    if (given.real() != literal.asFloat()) fail("the exporter fixed it to ", printable(spell(literal)));
    return Datum::ofLiteral(literal);
  }
  if (type.kind == Type::Kind::Float) return Datum::number(Array::ofReal(given.real()));
  if (type.kind == Type::Kind::Bool) return Datum::number(Array::ofBool(given.integer() != 0));
  if (given.integer() >= 0) orFail(symbols.learn({type.scalar}, {given.integer()}));
  return Datum::number(Array::ofInteger(given.integer()));
}

Datum datumFor(const Value& input, const Tensor& tensor, SymbolValues& symbols) {
  const Type& type = input.type();
  if (type.kind == Type::Kind::Other) fail("only tensors and numbers can be given");
  if (type.isScalar() || input.role() == Role::Literal) return numberFor(input, compute::arrayOf(tensor), symbols);
  if (type.shape) orFail(symbols.learn(*type.shape, tensor.dims));
  return inDtype(compute::arrayOf(tensor), type.dtype);
}

}  // namespace

Bindings bindGivenInputs(const Graph& graph, const std::vector<NamedTensor>& given, SymbolValues& symbols) {
  Bindings bindings;
  for (const NamedTensor& named : given) {
    const Value* input = inputNamed(graph, named.name);
    if (std::any_of(bindings.begin(), bindings.end(), [&](const auto& bound) { return bound.first == input; }))
      fail("the input ", quote(input->name()), " is given twice");
    const auto mismatch = [&] {
      return cat("the input ", quote(input->name()), " is ", printable(input->type().toString()), ", and cannot take ",
                 named.tensor.type().toString());
    };
    bindings.emplace_back(input, inContext(mismatch, [&] { return datumFor(*input, named.tensor, symbols); }));
  }
  return bindings;
}

}  // namespace graphmatch
