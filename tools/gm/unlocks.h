#pragma once

#include <string>
#include <vector>

#include "rewriter.h"

namespace gm {

/// What a flag that was not given would achieve.
struct Unlock {
  std::string flag;
  size_t rewrites;   ///< Of the given rules.
  size_t operators;  ///< That would go; 0 unless that is the aim of the command.

  std::string toString() const;
};

/// Tries each flag that may help on a copy of the edited `model`.
std::vector<Unlock> findUnlocks(const graphmatch::Model& model, const graphmatch::RewriteReport& report,
                                const LoadedRules& loaded, const Rewriter& rewriter,
                                const graphmatch::RewriteOptions& settings);

}  // namespace gm
