#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "base/string_map.h"
#include "graphmatch/ir/graph.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {

/// The name of the value that a user means by `name`: that itself, unless only a signature of `graph` has it.
std::string_view nameMeantBy(std::string_view name, const Graph& graph);

/// The module of a node that is called `path`, with slashes between its levels. Null if it has no slash.
const Scope* scopeOfPath(Model& model, std::string_view path);

/// The class of a module without its package.
inline std::string_view plainClassOf(const Scope& scope) {
  return scope.className.substr(scope.className.rfind('.') + 1);
}

/// Hands out names that differ from each other.
class UniqueNames {
 public:
  /// Marks `name` as taken. Returns whether it was free.
  bool reserve(std::string_view name) { return taken_.emplace(name).second; }

  bool contains(std::string_view name) const { return taken_.contains(name); }

  /// Takes `hint` if it is free, else the first free one of `hint_1`, `hint_2`... O(1) amortised.
  std::string claim(std::string_view hint);

 private:
  StringSet taken_;
  StringMap<uint64_t> lastSuffix_;
};

/// A distinct name for each value of one graph, for formats in which names are the edges. A value keeps its own name
/// where it can: first those that are as the file had them, then inputs, outputs and the rest.
class ValueNames {
 public:
  /// Turns any text into a name that the format allows, leaving allowed ones as they are.
  using Legalise = std::function<std::string(std::string_view)>;

  explicit ValueNames(const Graph& graph);

  /// Takes the names from `taken`, which may already hold some, such as those of an enclosing graph.
  ValueNames(const Graph& graph, UniqueNames& taken, const Legalise& legalise = {});

  std::string_view operator[](const Value* value) const;

  /// Whether some value could not keep its name.
  bool anyRenamed() const { return !renamed_.empty(); }

 private:
  void assign(const Graph& graph, UniqueNames& taken, const Legalise& legalise);

  absl::flat_hash_map<const Value*, std::string> renamed_;
};

}  // namespace graphmatch
