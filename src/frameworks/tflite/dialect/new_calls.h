#pragma once

#include <span>

#include "analysis/operators.h"

// What the interpreter asks of a call beyond its signature.
namespace graphmatch::tflite {

/// Sets the options that only repeat how many operands, results or channels `draft` has.
void fillInCounts(Node& draft);

/// Whether the kernel of `call` passes quantised integers on as they are, whatever its result's quantisation says.
bool copiesIntegers(const Node& call);

/// Throws Failure for a call that the interpreter would refuse, or would run as another one.
void checkNewCall(const Node& call, Operators& operators);

/// Fails if a new call mixes quantised integers with plain ones, as it does when a rule does not state a quantisation.
absl::Status checkQuantisationsAreStated(const Substitution& substitution, Operators& operators);

/// As `Semantics::draftSizes`.
Value* draftSizeCalls(std::span<const SizeSource> sizes, bool isScalar, CallBuilder& build);

}  // namespace graphmatch::tflite
