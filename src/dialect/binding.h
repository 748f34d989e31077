#pragma once

#include <span>

#include <absl/container/inlined_vector.h>

#include "dialect/signature.h"

namespace graphmatch {

/// Whether `argument` is one that no signature or pattern speaks of.
inline bool isHidden(const Argument& argument) {
  const Passing passing = argument.passing;
  return passing == Passing::Captured || passing == Passing::Body || passing == Passing::After;
}

/// A call's arguments laid against a signature, as Python would bind them.
struct Binding {
  /// Per parameter, the argument given for it, or null. A variadic parameter has null here.
  absl::InlinedVector<const Argument*, 12> given;

  /// What a variadic parameter takes.
  absl::InlinedVector<const Argument*, 4> variadic;

  /// Arguments that fit no parameter. Hidden ones are in none of the three.
  absl::InlinedVector<const Argument*, 2> extra;
};

/// Binds an argument that has a name by that name, and the others by position among the parameters that are neither
/// keyword-only nor attributes.
Binding bindArguments(const Signature& signature, std::span<const Argument> arguments);

}  // namespace graphmatch
