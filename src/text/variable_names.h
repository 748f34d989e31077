#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "pattern/expr.h"

namespace graphmatch {

/// The variables that a piece of text can name, by name with sigil. Its members throw SyntaxError.
class VariableNames {
 public:
  std::optional<int> find(std::string_view name) const;
  void set(const std::string& name, int slot) { slots_[name] = slot; }

  /// The slot of `name`, or an error with a suggestion.
  int require(std::string_view name, Location where) const;

  /// `expr` with its variables resolved. Only a replacement may hold calls of operators.
  Expr resolve(Expr expr, bool allowCalls) const;

  /// The same for a type annotation.
  Expr resolveType(Expr type) const;

 private:
  std::map<std::string, int, std::less<>> slots_;
};

/// Drops what a framework's Python puts before an operator, so that a call can be pasted from there.
void dropPythonPrefix(std::string& op);

}  // namespace graphmatch
