#include "dialect/operator_names.h"

#include <algorithm>

#include "base/status.h"

namespace graphmatch {

std::string_view OperatorNames::versionKey(std::string_view op) const {
  const size_t dot = op.rfind('.');
  return dot == std::string_view::npos ? std::string_view() : op.substr(0, dot);
}

std::string OperatorNames::versionName(int64_t version) const { return cat("opset ", version); }

std::string_view OperatorNames::plainName(std::string_view op) const {
  const std::string_view family = familyOf(op);
  return family.substr(family.rfind('.') + 1);
}

std::string_view OperatorNames::spelledLike(std::string_view op, std::string_view name) const {
  if (familyOf(name) != name) return op;
  return name.find('.') == std::string_view::npos ? baseName(op) : familyOf(op);
}

absl::Status checkOperatorName(std::string_view op) {
  const std::vector<std::string_view> parts = split(op, '.');
  const bool isWord = printable(op) == op && op.find_first_of(" \",:") == std::string_view::npos;
  if (isWord && !op.empty() && std::find(parts.begin(), parts.end(), "") == parts.end()) return absl::OkStatus();
  return invalid(quote(op), " cannot name an operator; use one word, such as Decode or acme.Decode");
}

}  // namespace graphmatch
