#include "views/explorer/namespaces.h"

#include <algorithm>

#include "base/text.h"
#include "views/appearance.h"

namespace graphmatch::explorer {
namespace {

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

}  // namespace

Namespaces::Namespaces(const ModelInfo& model, ViewOptions::Style style)
    : dialect_(model.dialect), asAdapter_(style == ViewOptions::Style::Adapter && model.format == Format::Pt2) {}

std::string_view Namespaces::of(const Box& box) {
  if (box.kind == Box::Kind::Output) return asAdapter_ ? "" : "outputs";
  if (box.kind == Box::Kind::Input && (asAdapter_ || !box.value->isWeight())) return "inputs";
  if (asAdapter_) return ofClasses(box.node->origin().scope);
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

/// The adapter leaves a slash in a module's name as it is.
std::string_view Namespaces::ofClasses(const Scope* scope) {
  if (!scope) return {};
  if (const auto found = byScope_.find(scope); found != byScope_.end()) return found->second;
  std::string text(ofClasses(scope->parent));
  const std::string_view leaf = scope->path.substr(scope->path.rfind('.') + 1);
  appendLevel(text, cat(scope->className, scope->path.empty() ? "" : "_", leaf), "/");
  text.resize(std::min(text.size(), 4 * kLongestName));
  return byScope_[scope] = std::move(text);
}

void Namespaces::noteClasses(const Scope* scope) {
  for (; scope && notedScopes_.insert(scope).second; scope = scope->parent) {
    if (scope->className.empty()) continue;
    const std::string_view name = ofPath(scope->path);
    if (notedNamespaces_.emplace(name).second) classes_.emplace_back(name, scope->className);
  }
}

}  // namespace graphmatch::explorer
