#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_set.h>

#include "base/arena.h"
#include "base/string_map.h"
#include "graphmatch/ir/model.h"
#include "ir/names.h"

namespace graphmatch {

struct TypeHash {
  size_t operator()(const Type& type) const;
};

/// The memory of a Model, kept out of its public header.
class ModelStore {
 public:
  ModelStore();

  /// The model's one copy of `text`. Its address is stable, which lets a node hold it in eight bytes.
  const std::string_view* intern(std::string_view text);

  /// The dense number of an operator.
  uint32_t opId(std::string_view op);

  /// Copies that live as long as the model.
  Term copy(const Term& term);
  const Stored* copy(const Stored& stored);
  std::string_view copyName(std::string_view name);

  Arena arena;
  std::vector<const std::string_view*> ops;
  std::vector<size_t> callCounts;  // Of attached nodes, for each of `ops`.
  absl::node_hash_set<Type, TypeHash> types;
  absl::flat_hash_map<std::tuple<const Scope*, const void*, const void*, const void*>, const Scope*> scopes;
  std::vector<Bytes> kept;
  std::vector<std::unique_ptr<Graph>> graphs;
  std::optional<UniqueNames> usedNames;  // Built when the first fresh name is wanted.
  uint32_t nodeCount = 0;
  uint32_t valueCount = 0;

  // What a node or a value points to when it has nothing of the kind.
  const std::string_view noText;
  const Type unknownType{};
  const Origin noOrigin{};
  const Stored nothingStored{};

 private:
  ViewMap<const std::string_view*> texts_;
  ViewMap<uint32_t> opIds_;
  std::deque<Tensor> tensors_;
};

}  // namespace graphmatch
