#include "frameworks/torch/view/adapter_namespaces.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace graphmatch::pt2 {

std::string_view AdapterNamespaces::of(const explorer::Box& box) {
  if (box.kind == explorer::Box::Kind::Output) return "";
  if (box.kind == explorer::Box::Kind::Input) return "inputs";
  return ofScope(box.node->origin().scope);
}

/// The adapter leaves a slash in a module's name as it is.
std::string_view AdapterNamespaces::ofScope(const Scope* scope) {
  if (!scope) return {};
  if (const auto found = byScope_.find(scope); found != byScope_.end()) return found->second;
  std::string text(ofScope(scope->parent));
  const std::string_view leaf = scope->path.substr(scope->path.rfind('.') + 1);
  explorer::appendLevel(text, cat(scope->className, scope->path.empty() ? "" : "_", leaf), "/");
  text.resize(std::min(text.size(), 4 * explorer::kLongestName));
  return byScope_.emplace(scope, std::move(text)).first->second;
}

}  // namespace graphmatch::pt2
