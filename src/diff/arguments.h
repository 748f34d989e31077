#pragma once

#include <string>
#include <vector>

#include "analysis/operators.h"

namespace graphmatch {

/// The arguments of a call in each of two models that have one name or place. One that a call leaves out is its
/// default, or else None.
struct ArgumentPair {
  std::string name;
  Term first;
  Term second;
};

/// Captured operands are not among them.
std::vector<ArgumentPair> pairArgumentsOf(const Node& first, Operators& ofFirst, const Node& second,
                                          Operators& ofSecond);

/// Calls `visit` on the leaves at each place of both terms. Returns false if their lists do not have the same lengths.
template <typename Visit>
bool forEachLeafPair(const Term& first, const Term& second, const Visit& visit) {
  if (!first.is(Term::Kind::List) || !second.is(Term::Kind::List)) {
    visit(first, second);
    return true;
  }
  bool isSameShape = first.items().size() == second.items().size() && first.listKind() == second.listKind();
  for (size_t i = 0; i < std::min(first.items().size(), second.items().size()); ++i)
    isSameShape = forEachLeafPair(first.items()[i], second.items()[i], visit) && isSameShape;
  return isSameShape;
}

}  // namespace graphmatch
