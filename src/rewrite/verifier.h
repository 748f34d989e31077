#pragma once

#include <absl/status/status.h>

#include "base/string_map.h"
#include "graphmatch/rewrite/rewrite.h"
#include "run/trial.h"

namespace graphmatch {

struct Splice;

/// Tests the splices of one model by evaluation, before they are committed.
class Verifier {
 public:
  explicit Verifier(TrialOptions options) : options_(std::move(options)) {}

  /// Fails if the options do not suit `model`.
  absl::Status checkOptions(const Model& model) const;

  /// Fails with the code Aborted if the replacement gives other results. One that cannot be evaluated passes, and is
  /// noted in the report.
  absl::Status check(const Splice& splice, GraphFacts& facts);

  const Verification& report() const { return report_; }

 private:
  TrialOptions options_;
  StringMap<Verdict> verdicts_;  // By fingerprint.
  Verification report_;
};

}  // namespace graphmatch
