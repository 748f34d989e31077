#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/string_map.h"
#include "graphmatch/formats/view.h"
#include "views/explorer/diagram.h"

namespace graphmatch::explorer {

/// Places the boxes of one graph in Model Explorer's hierarchy.
class Namespaces {
 public:
  Namespaces(const ModelInfo& model, ViewOptions::Style style);

  /// The `namespace` of a box. It is valid until the next call.
  std::string_view of(const Box& box);

  /// The namespace and class of each module met so far, in that order. The root's namespace is empty.
  const std::vector<std::pair<std::string, std::string_view>>& classes() const { return classes_; }

 private:
  std::string_view ofPath(std::string_view path);
  std::string_view ofClasses(const Scope* scope);
  void noteClasses(const Scope* scope);

  Dialect dialect_;
  bool asAdapter_;
  ViewMap<std::string> byPath_;
  absl::flat_hash_map<const Scope*, std::string> byScope_;
  absl::flat_hash_set<const Scope*> notedScopes_;
  StringSet notedNamespaces_;
  std::vector<std::pair<std::string, std::string_view>> classes_;
};

}  // namespace graphmatch::explorer
