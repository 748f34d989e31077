#include "run/trial.h"

#include <algorithm>
#include <array>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/rounding.h"
#include "run/closeness.h"
#include "run/model_run.h"
#include "run/trial_inputs.h"

namespace graphmatch {
namespace {

using compute::Data;
using compute::Datum;

// Around 0; far from it and positive; so small that an epsilon counts; and so wide that a clip does.
constexpr std::array<Spread, 4> kSpreads = {{{0, 1}, {4, 1}, {0, 0.003}, {-2, 6}}};

// Each range is tried if the original refuses the one before, as an index or a divisor.
constexpr std::array<std::pair<int64_t, int64_t>, 5> kIntegerRanges = {{{-9, 9}, {1, 9}, {0, 1}, {1, 1}, {0, 0}}};

// Results with only a few elements get further rounds.
constexpr int64_t kEnoughElements = 256;
constexpr size_t kMostRounds = 16 * kSpreads.size();

/// Whether `status` says that the model would raise, rather than that the evaluator cannot tell.
bool isRaised(const absl::Status& status) { return absl::IsInvalidArgument(status); }

/// The inputs that `program` may write to, directly or through a view.
std::vector<const Value*> inputsWrittenBy(const Program& program, Operators& operators) {
  std::vector<const Value*> written;
  for (auto node = program.nodes.rbegin(); node != program.nodes.rend(); ++node) {
    const Effects effects = operators.effectsOf(**node);
    const auto isWritten = [&](const Value* value) {
      return std::find(written.begin(), written.end(), value) != written.end();
    };
    if (std::any_of((*node)->results().begin(), (*node)->results().end(), isWritten))
      written.insert(written.end(), effects.aliased.begin(), effects.aliased.end());
    written.insert(written.end(), effects.written.begin(), effects.written.end());
  }
  return written;
}

/// Also compares what both sides leave in an input. Whether one side alone may write is for the splice to say.
Claim withWrittenInputs(Claim claim, Operators& operators) {
  const std::vector<const Value*> before = inputsWrittenBy(claim.original, operators);
  const std::vector<const Value*> after = inputsWrittenBy(claim.replacement, operators);
  for (const Value* input : inputsOf(claim)) {
    if (std::count(before.begin(), before.end(), input) == 0 || std::count(after.begin(), after.end(), input) == 0)
      continue;
    claim.original.results.push_back(input);
    claim.replacement.results.push_back(input);
  }
  return claim;
}

/// Inputs under which a result has other sizes than the model records cannot occur.
absl::Status checkAgainstRecord(const Value& value, const Datum& datum) {
  const std::optional<Shape>& shape = value.type().shape;
  const auto allows = [](const Dim& dim, int64_t size) { return !dim.isStatic() || dim.size() == size; };
  const compute::Dims& dims = datum.array.dims;
  if (!shape || datum.kind != Datum::Kind::Tensor ||
      std::equal(shape->begin(), shape->end(), dims.begin(), dims.end(), allows))
    return absl::OkStatus();
  return invalid(quote(value.name()), " comes out as ", datum.array.spell(), ", not ",
                 printable(value.type().toString()));
}

class Trial {
 public:
  Trial(const Claim& claim, GraphFacts& facts, const TrialOptions& options)
      : claim_(withWrittenInputs(claim, facts.operators())), facts_(facts), options_(options) {}

  Verdict judge() {
    absl::Status firstObstacle;
    for (const InputPlan& plan : inputPlansFor(claim_, facts_)) {
      const absl::StatusOr<Verdict> verdict = guarded([&]() -> absl::StatusOr<Verdict> { return tryPlan(plan); });
      if (verdict.ok()) return *verdict;
      firstObstacle.Update(verdict.status());
      // Other inputs help with neither, unless it was the run before the match that failed.
      const bool isFinal = absl::IsUnimplemented(verdict.status()) || absl::IsResourceExhausted(verdict.status());
      if (isFinal && hasStarted_) return {Verdict::Kind::Untested, messageOf(verdict.status())};
    }
    return {Verdict::Kind::Untested, messageOf(firstObstacle)};
  }

 private:
  compute::Budget newBudget() const {
    return {options_.limits.bytes, options_.limits.steps, options_.limits.iterations};
  }

  Verdict tryPlan(const InputPlan& plan) {
    hasStarted_ = false;
    std::optional<TrialInputs> inputs;
    {
      const compute::Budget budget = newBudget();
      inputs.emplace(claim_, plan, facts_, options_);
    }
    hasStarted_ = true;
    size_t roundsRun = 0;
    int64_t elements = 0;
    bool sawNumbers = claim_.original.results.empty();
    absl::Status refusal;
    for (size_t round = 0;
         round < kSpreads.size() || (roundsRun > 0 && elements < kEnoughElements && round < kMostRounds); ++round) {
      const compute::Budget budget = newBudget();
      Bindings bindings;
      const absl::StatusOr<Data> expected = runOriginal(*inputs, kSpreads[round % kSpreads.size()], bindings);
      refusal.Update(expected.status());
      if (!expected.ok()) continue;
      ++roundsRun;
      const Closeness closeness = compareWith(*expected, bindings);
      if (!closeness.difference.empty()) return {Verdict::Kind::Fails, closeness.difference};
      sawNumbers = sawNumbers || closeness.sawNumbers;
      for (const Datum& result : *expected) elements += result.array.count();
      if (expected->empty()) elements = kEnoughElements;
    }
    if (roundsRun == 0) failWith(within("no input was found on which the match runs", refusal));
    if (!sawNumbers && elements > 0) fail("the match gave only NaN");
    return {Verdict::Kind::Holds};
  }

  absl::StatusOr<Data> run(const Program& program, Bindings bindings, const ValueObserver& observe = {}) const {
    absl::StatusOr<Data> results = guarded([&]() -> absl::StatusOr<Data> {
      const std::vector<const Value*> written = inputsWrittenBy(program, facts_.operators());
      for (auto& [input, datum] : bindings) {
        if (std::count(written.begin(), written.end(), input) > 0) datum = copyOfDatum(datum, input->type());
      }
      return interpret(program, std::move(bindings), facts_.operators(), observe);
    });
    if (!isRaised(results.status())) orFail(results.status());
    return results;
  }

  /// Sets `bindings` to inputs that the original accepts.
  absl::StatusOr<Data> runOriginal(TrialInputs& inputs, Spread spread, Bindings& bindings) {
    const auto observe = [&](const Value& value, const Datum& datum) {
      orFail(checkAgainstRecord(value, datum));
      coarsest_ = std::max(coarsest_, toleranceFor(datum.array.dtype));
    };
    const auto holdsIntegers = [](const auto& bound) {
      return isInteger(bound.second.array.dtype) && !bound.first->constant();
    };
    absl::StatusOr<Data> results;
    for (const auto& range : kIntegerRanges) {
      std::tie(spread.leastInteger, spread.mostInteger) = range;
      bindings = inputs.draw(spread);
      results = run(claim_.original, bindings, observe);
      if (results.ok() || std::none_of(bindings.begin(), bindings.end(), holdsIntegers)) break;
    }
    return results;
  }

  Closeness compareWith(const Data& expected, const Bindings& bindings) const {
    const absl::StatusOr<Data> actual = run(claim_.replacement, bindings);
    if (!actual.ok()) return {.difference = cat("the replacement does not run: ", messageOf(actual.status()))};
    Closeness closeness = compareAll(expected, *actual, expected);
    if (closeness.difference.empty() || options_.tolerance) return closeness;
    const compute::WithoutRounding exactly;
    return compareAll(expected, *actual, run(claim_.original, bindings).value_or(expected));
  }

  Closeness compareAll(const Data& expected, const Data& actual, const Data& unrounded) const {
    Closeness all;
    for (size_t i = 0; i < expected.size(); ++i) {
      Closeness one = compareResults(expected[i], actual[i], options_.tolerance.value_or(coarsest_), &unrounded[i]);
      if (!one.difference.empty() && expected.size() == 1) return one;
      if (!one.difference.empty())
        return {one.largestError, cat("in ", quote(claim_.original.results[i]->name()), ", ", one.difference)};
      all.sawNumbers = all.sawNumbers || one.sawNumbers;
    }
    return all;
  }

  Claim claim_;
  GraphFacts& facts_;
  const TrialOptions& options_;
  bool hasStarted_ = false;  // Whether the plan at hand has its inputs.
  double coarsest_ = 0;      // The tolerance of the narrowest float that the original computes.
};

}  // namespace

Verdict tryClaim(const Claim& claim, GraphFacts& facts, const TrialOptions& options) {
  return Trial(claim, facts, options).judge();
}

}  // namespace graphmatch
