#include "frameworks/tflite/read/scopes.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "ir/names.h"

namespace graphmatch::tflite {
namespace {

/// In small letters, without underscores.
std::string squeezed(std::string_view name) {
  std::string word = absl::AsciiStrToLower(std::string(name));
  std::erase(word, '_');
  return word;
}

/// The converter joins the names of all operations that it has fused. That of the operator itself tells its module.
std::string_view ownNameAmong(std::string_view names, std::string_view op) {
  if (names.find(';') == std::string_view::npos) return names;
  std::string wanted = squeezed(op);
  if (op == "FULLY_CONNECTED" || op == "BATCH_MATMUL") wanted = "matmul";
  if (op == "DEPTHWISE_CONV_2D") wanted = "depthwise";
  const std::vector<std::string_view> parts = split(names, ';');
  const auto isOwn = [&](std::string_view part) {
    return squeezed(part.substr(part.rfind('/') + 1)).starts_with(wanted);
  };
  const auto found = std::find_if(parts.begin(), parts.end(), isOwn);
  return found == parts.end() ? parts.front() : *found;
}

}  // namespace

const Scope* scopeFromName(Model& model, std::string_view op, std::string_view name) {
  return scopeOfPath(model, ownNameAmong(name, op));
}

}  // namespace graphmatch::tflite
