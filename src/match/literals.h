#pragma once

#include "dialect/signature.h"
#include "pattern/evaluator.h"

namespace graphmatch {

/// Where an argument stands.
struct ArgumentSite {
  const Node* user = nullptr;
  const Parameter* parameter = nullptr;  ///< Null if unknown.
  std::string_view name;
  bool inList = false;
};

/// Whether the argument `found` says what `wanted` does. A number may be a one-element constant that does not raise
/// the rank, a list may be a constant vector, one number may stand for an `int[2]`, and axes compare modulo the rank.
bool saysTheSame(Evaluator& evaluator, const Term& wanted, const Term& found, const ArgumentSite& site,
                 bool approximately = false);

}  // namespace graphmatch
