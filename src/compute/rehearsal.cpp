#include "compute/rehearsal.h"

#include <algorithm>
#include <utility>

namespace graphmatch::compute {
namespace {

thread_local Rehearsal* currentRehearsal = nullptr;

}  // namespace

Rehearsal::Rehearsal() : outer_(std::exchange(currentRehearsal, this)) {}

Rehearsal::~Rehearsal() { currentRehearsal = outer_; }

bool Rehearsal::withholdsCells(int64_t count) {
  if (count <= kMostCells || !currentRehearsal) return false;
  currentRehearsal->mostWithheld_ = std::max(currentRehearsal->mostWithheld_, count);
  return true;
}

}  // namespace graphmatch::compute
