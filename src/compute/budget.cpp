#include "compute/budget.h"

#include <utility>

#include "base/failure.h"

namespace graphmatch::compute {
namespace {

thread_local Budget* currentBudget = nullptr;

}  // namespace

Budget::Budget(uint64_t bytes, uint64_t steps, uint64_t iterations)
    : outer_(std::exchange(currentBudget, this)), mostBytes_(bytes), mostSteps_(steps), mostIterations_(iterations) {}

Budget::~Budget() { currentBudget = outer_; }

void Budget::spendSteps(double steps) {
  Budget* budget = currentBudget;
  if (!budget) return;
  budget->steps_ += steps;
  if (budget->steps_ <= static_cast<double>(budget->mostSteps_)) return;
  failWith(overLimit("the run needs more than its limit of ", budget->mostSteps_, " steps; --max-steps raises it"));
}

void Budget::spendIteration() {
  Budget* budget = currentBudget;
  if (!budget) return;
  ++budget->iterations_;
  if (budget->iterations_ <= budget->mostIterations_) return;
  failWith(overLimit("the loop has not ended after the run's limit of ", counted(budget->mostIterations_, "iteration"),
                     "; --max-iterations raises it"));
}

Reservation::Reservation(uint64_t bytes) : bytes_(bytes) {
  const Budget* budget = currentBudget;
  if (!budget) return;
  if (bytes > budget->mostBytes_ - *budget->bytes_) {
    failWith(overLimit("the run needs ", ((*budget->bytes_ + bytes) >> 20) + 1, " MB of memory, and its limit is ",
                       budget->mostBytes_ >> 20, " MB; --max-memory raises it"));
  }
  total_ = budget->bytes_;
  *total_ += bytes;
}

Reservation::~Reservation() {
  if (total_) *total_ -= bytes_;
}

}  // namespace graphmatch::compute
