#pragma once

#include <string>
#include <string_view>

#include "dialect/signature.h"
#include "graphmatch/formats/view.h"
#include "views/explorer/diagram.h"

// The IR as Python would print it.
namespace graphmatch::explorer {

/// Appends `str(term)`: `[1, 1]`, `True`, `torch.float16`. Values and graphs are the ids of their boxes.
void appendStr(std::string& out, const Term& term, const Diagram& diagram);

/// `str()` of the default in a PyTorch schema, in which an enumerator is c10's number for it.
std::string schemaDefaultText(const Term& fallback, const Diagram& diagram);

/// `Tensor`, `Optional[Tensor]` or `List[Tensor]`, for a parameter that takes tensors.
std::string tensorAnnotation(const Parameter& parameter);

/// The same for an argument without a schema; empty unless it is a tensor or a list of them.
std::string_view tensorAnnotation(const Term& term);

/// A `tensor_shape`: `Float[2, s0]` or `torch.float32[2, "s0"]`. Empty if nothing is known.
std::string typeText(const Type& type, ViewOptions::Style style);

}  // namespace graphmatch::explorer
