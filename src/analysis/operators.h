#pragma once

#include <algorithm>
#include <any>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/string_map.h"
#include "dialect/semantics.h"
#include "dialect/signature.h"

namespace graphmatch {

namespace compute {
class Machine;
}  // namespace compute

/// What is known about the operators of one model: its dialect's semantics and signature table, and what rule files
/// declare. It remembers its answers by operator, so asking about a node is cheap.
class Operators {
 public:
  explicit Operators(const Model& model) : model_(model), semantics_(semanticsOf(model.info().dialect)) {}

  const Model& model() const { return model_; }
  Dialect dialect() const { return model_.info().dialect; }
  const Semantics& semantics() const { return semantics_; }
  const DialectTraits& traits() const { return semantics_.traits(); }
  const OperatorNames& names() const { return semantics_.names(); }

  /// Adds a signature that takes precedence over the built-in ones. It must outlive this object.
  void declare(const Signature& signature);

  /// The signatures that `name` may mean in a rule, over all versions. Valid until the next `declare`.
  std::span<const Signature* const> candidates(std::string_view name);

  /// The signature of a call, or null.
  const Signature* signatureOf(const Node& node);

  /// What `node` passes for the parameter `name`, or else its default. Null if there is neither.
  const Term* argumentOf(const Node& node, std::string_view name);

  /// The results of `node` with these `arguments`, by its dialect's kernel. Throws Failure.
  compute::Datum evaluate(const Node& node, std::span<const Argument> arguments, compute::Machine& machine);

  /// The model's own definition of an operator, or null. Of several, the last counts.
  const Graph* functionNamed(std::string_view op);
  const Graph* functionOf(const Node& node);

  /// Whether the model has, or has had, a merged operator `op`: with its body, or saved as an overload.
  bool isMerged(std::string_view op);

  /// Has `isMerged` say no from now on, since each new call of a custom operator will get a body of its own.
  void expectBodies() { expectsBodies_ = true; }

  /// What the node's signature says, or else what its dialect assumes; and what its graphs or its function do.
  Effects effectsOf(const Node& node);

  /// Whether any call of the model could alias, write or be random.
  bool anyEffects();

  /// The positions of two arguments that may be swapped without changing the result of `node`.
  std::optional<std::pair<size_t, size_t>> commutingPair(const Node& node);

  /// The later versions that calls which could not be drafted have asked for.
  const std::set<int64_t>& wantedVersions() const { return wantedVersions_; }
  void wantVersion(int64_t version) { wantedVersions_.insert(version); }

  /// What the dialect remembers about the model for as long as this object lives. It always asks for the same type.
  template <typename Notes>
  Notes& notes() {
    if (!notes_.has_value()) notes_.emplace<Notes>();
    return std::any_cast<Notes&>(notes_);
  }

 private:
  struct Entry {
    std::vector<const Signature*> overloads;  // Several only if the node names none.
    Semantics::EffectsRule effectsRule = nullptr;
    const Graph* function = nullptr;  // The model's own definition of the operator.
  };

  /// What the nested graphs of a node do. Operands go by position, since a rewrite may change which values they are.
  struct NestedEffects {
    std::vector<bool> aliased;
    std::vector<bool> written;
    Effects others;
  };

  const Entry& entryOf(uint32_t opId);
  std::vector<const Signature*> overloadsOf(std::string_view op) const;
  NestedEffects analyseNested(const Node& node);
  Effects ownEffects(const Node& node);
  Effects nestedEffects(const Node& node);
  bool drawsRandomly(const Graph& function);

  const Model& model_;
  const Semantics& semantics_;
  std::vector<const Signature*> declared_;
  std::vector<std::optional<Entry>> entries_;
  StringMap<std::vector<const Signature*>> candidates_;
  ViewMap<const Graph*> functions_;
  ViewSet mergedOps_;
  size_t nodesSearchedForBodies_ = 0;
  bool expectsBodies_ = false;
  absl::flat_hash_map<const Node*, NestedEffects> nested_;
  absl::flat_hash_map<const Graph*, bool> randomFunctions_;
  std::any notes_;
  std::set<int64_t> wantedVersions_;
  uint32_t firstImpureOp_ = 0;  // Or the first that is not yet looked at.
};

}  // namespace graphmatch
