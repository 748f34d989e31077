#include "views/explorer/namespaces.h"

#include "views/appearance.h"

namespace graphmatch::explorer {

/// The viewer drops all that precedes a `;`, and reads a backslash before a separator as an escape.
void appendLevel(std::string& out, std::string_view level, std::string_view slash) {
  if (!out.empty()) out += '/';
  for (const char c : level) {
    if (c == '/') {
      out += slash;
    } else {
      out += c == ';' ? '_' : c;
    }
  }
  if (out.ends_with('\\')) out.back() = '_';
}

std::string_view Namespaces::of(const Box& box) {
  if (box.kind == Box::Kind::Output) return "outputs";
  if (box.kind == Box::Kind::Input && !box.value->isWeight()) return "inputs";
  noteClasses(box.node->origin().scope);
  return ofPath(modulePathOf(*box.node));
}

std::string_view Namespaces::ofPath(std::string_view path) {
  const auto [entry, isNew] = byPath_.try_emplace(path.substr(0, kLongestName));
  if (isNew) {
    for (const std::string_view level : moduleLevels(dialect_, entry->first)) appendLevel(entry->second, level, "\\/");
  }
  return entry->second;
}

void Namespaces::noteClasses(const Scope* scope) {
  for (; scope; scope = scope->parent) {
    const bool isNewScope = notedScopes_.insert(scope).second;
    if (!isNewScope) return;
    if (scope->className.empty()) continue;
    const std::string_view name = ofPath(scope->path);
    const bool isNewNamespace = notedNamespaces_.emplace(name).second;
    if (isNewNamespace) classes_.emplace_back(name, scope->className);
  }
}

}  // namespace graphmatch::explorer
