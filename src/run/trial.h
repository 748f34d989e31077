#pragma once

#include <cstdint>
#include <string>

#include "analysis/graph_facts.h"
#include "graphmatch/run/run.h"
#include "run/interpreter.h"

namespace graphmatch {

/// Two programs of one graph whose results are meant to be the same, in order.
struct Claim {
  Program original;
  Program replacement;
};

struct Verdict {
  enum class Kind : uint8_t { Holds, Fails, Untested };

  Kind kind;
  std::string reason;  ///< Why it fails, or could not be tested.
};

/// Runs both sides on the same seeded inputs, with the model's weights, several times over.
Verdict tryClaim(const Claim& claim, GraphFacts& facts, const TrialOptions& options);

/// Equal for two claims of one model if a trial of either tells about both: they have the same operators, types and
/// literals, and the replacement depends on the same constants.
std::string fingerprintOf(const Claim& claim, GraphFacts& facts);

}  // namespace graphmatch
