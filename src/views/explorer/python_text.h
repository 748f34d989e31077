#pragma once

#include <string>
#include <string_view>

#include "dialect/signature.h"
#include "graphmatch/formats/view.h"
#include "views/explorer/diagram.h"

// The IR as Python would print it.
namespace graphmatch::explorer {

/// Spells terms and types.
class PythonText {
 public:
  /// `enumPrefix` goes before a dtype, a layout or a memory format, as the name of their Python module would.
  explicit PythonText(std::string_view enumPrefix) : enumPrefix_(enumPrefix) {}

  /// Appends `str(term)`: `[1, 1]`, `True`, `float16`. Values and graphs are the ids of their boxes.
  void appendStr(std::string& out, const Term& term, const Diagram& diagram) const;

  /// A `tensor_shape`: `Float[2, s0]`, or in the adapter style `float32[2, "s0"]`. Empty if nothing is known.
  std::string typeText(const Type& type, ViewOptions::Style style) const;

 private:
  void appendEnum(std::string& out, const Term& term) const;
  void appendList(std::string& out, const Term& list, const Diagram& diagram) const;
  std::string tensorTypeText(const Type& type, ViewOptions::Style style) const;

  std::string_view enumPrefix_;
};

/// `Tensor`, `Optional[Tensor]` or `List[Tensor]`, for a parameter that takes tensors.
std::string tensorAnnotation(const Parameter& parameter);

/// The same for an argument without a schema; empty unless it is a tensor or a list of them.
std::string_view tensorAnnotation(const Term& term);

}  // namespace graphmatch::explorer
