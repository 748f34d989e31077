#include "run/trial_inputs.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/failure.h"
#include "compute/tensors.h"
#include "compute/views.h"
#include "run/forecast.h"
#include "run/program.h"

namespace graphmatch {
namespace {

using compute::Datum;

bool isComputed(const Value& value, GraphFacts& facts) {
  return value.producer()->isCall() && !storedContentOf(value, facts);
}

/// Such a tensor mostly holds sizes or axes, for which random numbers will not do.
bool isIntegerVector(const Type& type) {
  return isInteger(type.dtype) && bitsOf(type.dtype) > 8 && type.shape && type.shape->size() <= 1;
}

}  // namespace

const Tensor* storedContentOf(const Value& value, GraphFacts& facts) {
  const Tensor* content = value.isWeight() ? value.stored().tensor : facts.constant(&value);
  return content && (content->storage || content->elementCount() == 0) ? content : nullptr;
}

std::vector<const Value*> inputsOf(const Claim& claim) {
  std::vector<const Value*> inputs = inputsOf(claim.original);
  for (const Value* input : inputsOf(claim.replacement)) {
    if (std::find(inputs.begin(), inputs.end(), input) == inputs.end()) inputs.push_back(input);
  }
  return inputs;
}

std::vector<double> numbersIn(const Claim& claim, GraphFacts& facts, double most) {
  constexpr int64_t kFewElements = 4;
  std::set<double> numbers;
  const auto add = [&](double number) {
    if (std::abs(number) <= most) numbers.insert(number);
  };
  const auto addLeaf = [&](const Term& leaf) {
    if (leaf.isNumber()) add(leaf.asFloat());
    const Tensor* content = leaf.asValue() ? storedContentOf(*leaf.asValue(), facts) : leaf.asTensor();
    if (!content || content->elementCount() > kFewElements) return;
    for (const double number : content->toDoubles().value_or(std::vector<double>())) add(number);
  };
  for (const Program* side : {&claim.original, &claim.replacement}) {
    for (const Node* node : side->nodes) {
      for (const Argument& argument : node->arguments()) forEachLeaf(argument.term, addLeaf);
    }
  }
  return {numbers.begin(), numbers.end()};
}

std::vector<InputPlan> inputPlansFor(const Claim& claim, GraphFacts& facts) {
  using Choice = SymbolValues::Choice;
  bool anyComputed = false;
  bool tracesFirst = false;
  for (const Value* input : inputsOf(claim)) {
    if (!isComputed(*input, facts)) continue;
    anyComputed = true;
    tracesFirst = tracesFirst || isIntegerVector(input->type()) || !RandomInputs::canMake(input->type());
  }
  std::vector<InputPlan> plans;
  for (const Choice sizes : {Choice::Distinct, Choice::Example, Choice::Equal}) {
    plans.push_back({sizes, false});
    if (anyComputed) plans.push_back({sizes, true});
  }
  if (tracesFirst)
    std::stable_partition(plans.begin(), plans.end(), [](const InputPlan& plan) { return plan.isTraced; });
  return plans;
}

TrialInputs::TrialInputs(const Claim& claim, InputPlan plan, GraphFacts& facts, const TrialOptions& options)
    : inputs_(inputsOf(claim)),
      facts_(facts),
      symbols_(facts.operators().model(), options.dims, plan.sizes, plan.floorOfSizes),
      isTraced_(plan.isTraced),
      random_(options.seed) {
  checkRunFitsLimits(claim.original, symbols_, facts.operators(), options.limits);
  if (plan.isTraced) trace(options.limits);
}

Datum TrialInputs::storedOrRandom(const Value& input, SymbolValues& symbols, const Spread& spread) {
  if (const Tensor* content = storedContentOf(input, facts_)) return compute::arrayOf(*content);
  if (input.role() == Role::Literal) return Datum::ofLiteral(input.stored().literal);
  return inContext([&] { return quote(input.name()); }, [&] { return random_.datum(input.type(), symbols, spread); });
}

void TrialInputs::trace(const RunLimits& limits) {
  std::vector<const Value*> wanted = inputs_;
  std::erase_if(wanted, [&](const Value* input) { return storedContentOf(*input, facts_) != nullptr; });
  const Program program = programForValues(wanted, facts_);
  checkRunFitsLimits(program, symbols_, facts_.operators(), limits);
  Bindings start;
  for (const Value* input : inputsOf(program)) {
    // The run loads a weight by itself, when it needs it.
    if (!input->isWeight() || !storedContentOf(*input, facts_))
      start.emplace_back(input, storedOrRandom(*input, symbols_, {}));
  }
  const compute::Data results = interpret(program, std::move(start), facts_.operators());
  for (size_t i = 0; i < wanted.size(); ++i) traced_.emplace_back(wanted[i], results[i]);
}

Bindings TrialInputs::draw(const Spread& spread) {
  SymbolValues& symbols = drawn_.emplace(symbols_);
  Bindings bindings;
  for (const Value* input : inputs_) {
    const auto traced =
        std::find_if(traced_.begin(), traced_.end(), [&](const auto& entry) { return entry.first == input; });
    if (traced == traced_.end()) {
      bindings.emplace_back(input, storedOrRandom(*input, symbols, spread));
      continue;
    }
    const compute::Array& real = traced->second.array;
    const bool isKept =
        traced->second.kind != Datum::Kind::Tensor || isIntegerVector(Type::tensor(real.dtype, Shape(real.rank())));
    bindings.emplace_back(
        input, isKept ? traced->second : packedLike(random_.array(real.dtype, real.dims, spread), input->type()));
  }
  return bindings;
}

absl::Status TrialInputs::checkAgainstRecord(const Value& value, const Datum& datum) {
  std::optional<Shape> shape = value.type().shape;
  if (!shape || datum.kind != Datum::Kind::Tensor) return absl::OkStatus();
  // Traced sizes are those of a real run, whatever the model calls them.
  if (isTraced_) std::replace_if(shape->begin(), shape->end(), std::mem_fn(&Dim::isSymbolic), Dim());
  if (drawn_.value().learn(*shape, datum.array.dims).ok()) return absl::OkStatus();
  return invalid(quote(value.name()), " comes out as ", datum.array.spell(), ", not ",
                 printable(value.type().toString()));
}

}  // namespace graphmatch
