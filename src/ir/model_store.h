#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/arena.h"
#include "base/string_map.h"
#include "graphmatch/ir/model.h"
#include "ir/names.h"

namespace graphmatch {

/// The memory of a Model, kept out of its public header. What edits change is in `arena`. What never changes is in a
/// pool, which clones keep alive and point into.
class ModelStore {
 public:
  // What a node or a value points to when it has nothing of the kind.
  static constexpr std::string_view kNoText{};
  static constexpr Origin kNoOrigin{};
  static constexpr Stored kNothingStored{};
  const Type* unknownType() const { return tables_.unknownType; }

  ModelStore();

  /// A store for a clone: it has no node, value or graph yet, but all that this one has interned.
  std::unique_ptr<ModelStore> fork() const;

  /// The model's one copy of each. The address of a text's view is stable, which lets a node hold it in eight bytes.
  const std::string_view* intern(std::string_view text);
  const Type* intern(const Type& type);
  const Scope* intern(const Scope& scope);

  /// The dense number of an operator.
  uint32_t opId(std::string_view op);

  /// Copies that live as long as the model.
  Term copy(const Term& term);
  const Stored* copy(const Stored& stored);
  const Origin* copy(const Origin& origin);
  std::string_view copyText(std::string_view text) { return pool_->arena.copy(text); }
  std::string_view copyName(std::string_view name);
  std::string_view keep(Bytes bytes);

  /// Whether one of `nodes` has this very origin. O(1) amortised.
  bool hasOrigin(const Origin* origin);

  Arena arena;                 // Nodes, values, uses, arguments and lists.
  std::vector<Node*> nodes;    // By id.
  std::vector<Value*> values;  // By id.
  std::vector<std::unique_ptr<Graph>> graphs;
  std::vector<const std::string_view*> ops;
  std::vector<size_t> callCounts;        // Of attached nodes, for each of `ops`.
  std::optional<UniqueNames> usedNames;  // Built when the first fresh name is wanted.

 private:
  /// Only its own store adds to a pool, and that moves nothing. So other threads may read what is already there.
  struct Pool {
    Arena arena;  // Texts, scopes and origins.
    std::deque<Type> types;
    std::deque<Tensor> tensors;
    std::vector<Bytes> kept;
  };

  struct HashOfType {
    size_t operator()(const Type* type) const;
  };

  struct SameType {
    bool operator()(const Type* a, const Type* b) const { return *a == *b; }
  };

  /// What finds the interned things, in whichever pool.
  struct Tables {
    ViewMap<const std::string_view*> texts;
    ViewMap<uint32_t> opIds;
    absl::flat_hash_set<const Type*, HashOfType, SameType> types;
    absl::flat_hash_map<std::tuple<const Scope*, const void*, const void*, const void*>, const Scope*> scopes;
    const Type* unknownType = nullptr;
  };

  std::shared_ptr<Pool> pool_ = std::make_shared<Pool>();
  std::vector<std::shared_ptr<const Pool>> inheritedPools_;
  Tables tables_;
  const Type* lastType_ = nullptr;              // Edits hand one type on from value to value, and hashing it is slow.
  absl::flat_hash_set<const Origin*> origins_;  // Of the first `nodesInOrigins_` nodes.
  size_t nodesInOrigins_ = 0;
};

}  // namespace graphmatch
