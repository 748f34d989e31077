#pragma once

#include "dialect/semantics.h"

// The effects that neither PyTorch's schemas nor our tags can state.
namespace graphmatch::aten {

/// An ATen operator that the table lacks may alias its operands. A custom one may also write to them.
Effects assumedEffects(const Node& node);

/// For the operators whose effects depend on their arguments, such as dropout; otherwise null.
Semantics::EffectsRule effectsRuleFor(std::string_view op);

}  // namespace graphmatch::aten
