#include "run/trial.h"

#include <algorithm>
#include <array>
#include <cmath>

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

// Each range is tried if the original refuses the one before, as an index or a divisor.
constexpr std::array<std::pair<int64_t, int64_t>, 7> kIntegerRanges = {
    {{-9, 9}, {1, 9}, {0, 5}, {0, 2}, {0, 1}, {1, 1}, {0, 0}}};

// Results with only a few elements get further rounds.
constexpr int64_t kEnoughElements = 256;
constexpr size_t kMostRounds = 80;

// The evaluator's own doubles lose this much of a number, as in 1 + erf(-9).
constexpr double kLostInDoubles = 1e-14;

// Of the tolerance. An error below it passes if the two sides agree without rounding.
constexpr double kSlightShare = 0.01;

// A larger number in a rule stands for infinity, as in a mask.
constexpr int64_t kLargestLandmark = 1000;

// Sizes beyond the numbers of a rule are tried only where that is cheap.
constexpr double kLargestSize = 4096;
constexpr uint64_t kStepsForLargeSizes = 20'000'000;

/// The numbers at which a comparison or a rounding may turn: a few common ones, those of the claim, and one beyond each
/// of those.
std::vector<double> landmarksOf(const Claim& claim, GraphFacts& facts) {
  std::vector<double> landmarks = {0, 0, 0, 1, -1, 0.5, -0.5, 2.5};
  for (const double number : numbersIn(claim, facts, kLargestLandmark))
    landmarks.insert(landmarks.end(), {number, 1.5 * number});
  return landmarks;
}

/// Around 0; far from it and positive; so small that an epsilon counts; so wide that a clip does; and on landmarks.
std::vector<Spread> spreadsWith(std::span<const double> landmarks) {
  return {
      {},
      {.mean = 4},
      {.deviation = 0.003},
      {.mean = -2, .deviation = 6, .shareOfTrue = 0.9},
      {.leastInteger = -kLargestLandmark, .mostInteger = kLargestLandmark, .shareOfTrue = 0.1, .landmarks = landmarks}};
}

bool hasOpenSize(const Value* value) {
  const Shape shape = value->type().shape.value_or(Shape());
  return !std::all_of(shape.begin(), shape.end(), std::mem_fn(&Dim::isStatic));
}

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

class Trial {
 public:
  Trial(const Claim& claim, GraphFacts& facts, const TrialOptions& options)
      : claim_(withWrittenInputs(claim, facts.operators())),
        facts_(facts),
        options_(options),
        landmarks_(landmarksOf(claim, facts)) {}

  Verdict judge() {
    absl::Status firstObstacle;
    for (const InputPlan& plan : inputPlansFor(claim_, facts_)) {
      const absl::StatusOr<Verdict> verdict = tryPlan(plan, options_.limits);
      if (verdict.ok()) return verdict->kind == Verdict::Kind::Fails ? *verdict : withLargeSizes(plan, *verdict);
      firstObstacle.Update(verdict.status());
      // Other inputs will not get past an unknown operator or a limit, unless that was met while making them up.
      const bool isFinal = absl::IsUnimplemented(verdict.status()) || absl::IsResourceExhausted(verdict.status());
      if (isFinal && hasStarted_) return {Verdict::Kind::Untested, messageOf(verdict.status())};
    }
    return {Verdict::Kind::Untested, messageOf(firstObstacle)};
  }

 private:
  /// Tries `plan` again with symbolic sizes above the numbers of the claim. At a small size, a slice up to 64 does
  /// nothing, and one from 64 on leaves nothing to compare.
  Verdict withLargeSizes(InputPlan plan, const Verdict& withSmallSizes) {
    const std::vector<const Value*> inputs = inputsOf(claim_);
    for (const double number : numbersIn(claim_, facts_, kLargestSize))
      plan.floorOfSizes = std::max(plan.floorOfSizes, static_cast<int64_t>(std::abs(number)));
    if (plan.floorOfSizes <= 2 || std::none_of(inputs.begin(), inputs.end(), hasOpenSize)) return withSmallSizes;
    RunLimits limits = options_.limits;
    limits.steps = std::min(limits.steps, kStepsForLargeSizes);
    const Verdict verdict = tryPlan(plan, limits).value_or(withSmallSizes);
    return verdict.kind == Verdict::Kind::Untested ? withSmallSizes : verdict;
  }

  absl::StatusOr<Verdict> tryPlan(const InputPlan& plan, const RunLimits& limits) {
    return guarded([&]() -> absl::StatusOr<Verdict> {
      hasStarted_ = false;
      std::optional<TrialInputs> inputs;
      {
        const compute::Budget budget = budgetFor(limits);
        inputs.emplace(claim_, plan, facts_, options_);
      }
      hasStarted_ = true;
      return tryRounds(*inputs, limits);
    });
  }

  Verdict tryRounds(TrialInputs& inputs, const RunLimits& limits) {
    const std::vector<Spread> spreads = spreadsWith(landmarks_);
    size_t roundsRun = 0;
    int64_t elements = 0;
    Closeness all;
    absl::Status refusal;
    const auto sawTooFewElements = [&] { return roundsRun > 0 && elements < kEnoughElements; };
    for (size_t round = 0; round < kMostRounds; ++round) {
      if (round >= spreads.size() && !sawTooFewElements()) break;
      const compute::Budget budget = budgetFor(limits);
      const Spread& spread = spreads[round % spreads.size()];
      Bindings bindings;
      const absl::StatusOr<Data> expected = runOriginal(inputs, spread, bindings);
      refusal.Update(expected.status());
      if (!expected.ok()) continue;
      ++roundsRun;
      all.include(compareWith(*expected, bindings, spread, all.largestSize), "");
      if (all.differsAtNumber) return {Verdict::Kind::Fails, all.difference};
      for (const Datum& result : *expected) elements += result.array.count();
      if (expected->empty()) return {Verdict::Kind::Holds};
    }
    if (roundsRun == 0) failWith(within("no input was found on which the match runs", refusal));
    if (!all.sawNumbers && elements > 0) fail("the match gave only NaN");
    if (!all.difference.empty())
      return {Verdict::Kind::Untested, "the replacement gives numbers where the match gives NaN"};
    const std::vector<const Value*>& results = claim_.original.results;
    if (elements == 0 && std::any_of(results.begin(), results.end(), hasOpenSize))
      return {Verdict::Kind::Untested, "the match gave no elements at the sizes that were tried"};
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
      orFail(inputs.checkAgainstRecord(value, datum));
      coarsest_ = std::max(coarsest_, toleranceFor(datum.array.dtype));
    };
    const auto holdsIntegers = [](const auto& bound) {
      return isInteger(bound.second.array.dtype) && !bound.first->constant();
    };
    std::vector<std::pair<int64_t, int64_t>> ranges(kIntegerRanges.begin(), kIntegerRanges.end());
    if (!spread.landmarks.empty()) ranges.emplace(ranges.begin(), spread.leastInteger, spread.mostInteger);
    absl::StatusOr<Data> results;
    for (const auto& range : ranges) {
      std::tie(spread.leastInteger, spread.mostInteger) = range;
      bindings = inputs.draw(spread);
      results = run(claim_.original, bindings, observe);
      if (results.ok() || std::none_of(bindings.begin(), bindings.end(), holdsIntegers)) break;
    }
    return results;
  }

  /// `usualSize` is that of the results of earlier rounds. The few elements of this one may all lie where they vanish.
  Closeness compareWith(const Data& expected, const Bindings& bindings, const Spread& spread, double usualSize) const {
    const absl::StatusOr<Data> actual = run(claim_.replacement, bindings);
    if (!actual.ok())
      return {.difference = cat("the replacement does not run: ", messageOf(actual.status())), .differsAtNumber = true};
    Closeness closeness = compareAll(expected, *actual, expected);
    if (closeness.difference.empty() || options_.tolerance) return closeness;
    const compute::WithoutRounding exactly;
    const Data unrounded = run(claim_.original, bindings).value_or(expected);
    closeness = compareAll(expected, *actual, unrounded);
    if (closeness.difference.empty()) return closeness;
    // Rounding may break a tie either way, and may outweigh results that all but vanish.
    const double unit = std::min(usualSize, 1.0);
    const bool isSlight = compareAll(expected, *actual, unrounded, kSlightShare * coarsest_ * unit).difference.empty();
    if (spread.landmarks.empty() && !isSlight) return closeness;
    const Data replaced = run(claim_.replacement, bindings).value_or(*actual);
    const Closeness exact = compareAll(unrounded, replaced, unrounded, kLostInDoubles * unit);
    return exact.difference.empty() ? exact : closeness;
  }

  bool isQuantisedFromFloats(size_t result) const {
    const Semantics& semantics = facts_.operators().semantics();
    return semantics.quantises(*claim_.original.results[result]->producer()) ||
           semantics.quantises(*claim_.replacement.results[result]->producer());
  }

  Closeness compareAll(const Data& expected, const Data& actual, const Data& unrounded, double slack = 0) const {
    Closeness all;
    for (size_t i = 0; i < expected.size(); ++i) {
      if (isQuantisedFromFloats(i) && differOnlyAtTies(expected[i].array, actual[i].array)) {
        all.sawNumbers = true;
        continue;
      }
      const std::string place = expected.size() == 1 ? "" : cat("in ", quote(claim_.original.results[i]->name()), ", ");
      all.include(compareResults(expected[i], actual[i], options_.tolerance.value_or(coarsest_), &unrounded[i], slack),
                  place);
    }
    return all;
  }

  Claim claim_;
  GraphFacts& facts_;
  const TrialOptions& options_;
  std::vector<double> landmarks_;
  bool hasStarted_ = false;  // Whether the plan at hand has its inputs.
  double coarsest_ = 0;      // The tolerance of the narrowest float that the original computes.
};

}  // namespace

Verdict tryClaim(const Claim& claim, GraphFacts& facts, const TrialOptions& options) {
  return Trial(claim, facts, options).judge();
}

}  // namespace graphmatch
