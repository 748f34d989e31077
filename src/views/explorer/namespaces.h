#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "base/string_map.h"
#include "views/explorer/diagram.h"

namespace graphmatch::explorer {

/// Appends one level to the namespace `out`. A slash in the level's name is written as `slash`.
void appendLevel(std::string& out, std::string_view level, std::string_view slash);

/// Places the boxes of one graph in Model Explorer's hierarchy, by the paths of their modules.
class Namespaces {
 public:
  explicit Namespaces(Dialect dialect) : dialect_(dialect) {}
  virtual ~Namespaces() = default;

  /// The `namespace` of a box. It is valid until the next call.
  virtual std::string_view of(const Box& box);

  /// The namespace and class of each module met so far, in that order. The root's namespace is empty.
  const std::vector<std::pair<std::string, std::string_view>>& classes() const { return classes_; }

 private:
  std::string_view ofPath(std::string_view path);
  void noteClasses(const Scope* scope);

  Dialect dialect_;
  ViewMap<std::string> byPath_;
  absl::flat_hash_set<const Scope*> notedScopes_;
  StringSet notedNamespaces_;
  std::vector<std::pair<std::string, std::string_view>> classes_;
};

}  // namespace graphmatch::explorer
