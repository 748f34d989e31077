#include "frameworks/tnn/read/scopes.h"

#include "base/string_map.h"

namespace graphmatch::tnn {
namespace {

/// The prefixes of `name` that end at a slash. Without any, those that end at a dot, or else at the first underscore.
std::vector<std::string_view> prefixesOf(std::string_view name) {
  constexpr size_t kDeepest = 12;
  std::vector<std::string_view> prefixes;
  for (const char separator : {'/', '.', '_'}) {
    const size_t most = separator == '_' ? 1 : kDeepest;
    size_t at = name.find(separator, 1);
    for (; at != std::string_view::npos && prefixes.size() < most; at = name.find(separator, at + 2)) {
      prefixes.push_back(name.substr(0, at));
    }
    if (!prefixes.empty()) break;
  }
  return prefixes;
}

}  // namespace

std::vector<const Scope*> scopesFromNames(Model& model, std::span<const std::string_view> names) {
  constexpr size_t kMostPrefixes = 200'000;  // Beyond what a viewer can show.
  ViewMap<size_t> members;
  for (const std::string_view name : names) {
    for (const std::string_view prefix : prefixesOf(name)) ++members[prefix];
    if (members.size() > kMostPrefixes) return std::vector<const Scope*>(names.size());
  }
  for (const std::string_view name : names) {
    if (const auto group = members.find(name); group != members.end()) ++group->second;
  }
  std::vector<const Scope*> scopes;
  scopes.reserve(names.size());
  for (const std::string_view name : names) {
    const Scope* scope = nullptr;
    std::vector<std::string_view> prefixes = prefixesOf(name);
    if (members.contains(name)) prefixes.push_back(name);
    for (const std::string_view prefix : prefixes) {
      const size_t count = members[prefix];
      if (count > 1 && count < names.size()) scope = model.intern(Scope{.parent = scope, .path = prefix});
    }
    scopes.push_back(scope);
  }
  return scopes;
}

}  // namespace graphmatch::tnn
