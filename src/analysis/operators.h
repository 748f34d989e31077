#pragma once

#include <any>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "base/string_map.h"
#include "dialect/signature.h"

namespace graphmatch {

/// What a call does besides computing its results.
struct Effects {
  absl::InlinedVector<Value*, 2> aliased;  ///< Operands whose storage a result may share.
  absl::InlinedVector<Value*, 2> written;  ///< Operands that it may write to.
  bool surelyAliases = false;              ///< Every result is a view of the one aliased operand, on every run.
  bool resultsOverlap = false;             ///< Its results may share storage with each other, even if with no operand.
  bool reshapes = false;                   ///< A write changes a shape in place, as `unsqueeze_` does.
  bool random = false;
  bool observable = false;  ///< It matters even if nothing uses it, as an assertion does.

  /// Whether it may be moved or dropped as far as dataflow allows.
  bool pure() const { return written.empty() && !random && !observable; }
};

/// What is known about the operators of one model: the built-in tables, and what rule files declare.
class Operators {
 public:
  explicit Operators(const Model& model) : model_(model) {}

  const Model& model() const { return model_; }
  Dialect dialect() const { return model_.info().dialect; }

  /// Adds a signature that takes precedence over the built-in ones. It must outlive this object.
  void declare(const Signature& signature);

  /// The signatures that `name` may mean in a replacement, over all versions. Valid until the next `declare`.
  std::span<const Signature* const> candidates(std::string_view name);

  /// The signature of a call, or null.
  const Signature* signatureOf(const Node& node);

  /// What `node` passes for the parameter `name`, or else its default. Null if there is neither.
  const Term* argumentOf(const Node& node, std::string_view name);

  /// Unknown ATen operators may alias their operands, and unknown custom ones in a .pt2 may write to them.
  Effects effectsOf(const Node& node);

  /// Whether any call of the model could alias, write or be random.
  bool anyEffects();

  /// The positions of two arguments that may be swapped without changing the result of `node`.
  std::optional<std::pair<size_t, size_t>> commutingPair(const Node& node);

  /// What the dialect remembers about the model for as long as this object lives. It always asks for the same type.
  template <typename Notes>
  Notes& notes() {
    if (!notes_.has_value()) notes_.emplace<Notes>();
    return std::any_cast<Notes&>(notes_);
  }

 private:
  /// What PyTorch's schema of an operator does not say.
  enum class Quirk : uint8_t { None, Dropout, DetachInPlace, Cast, Statistics, Attention };

  struct Entry {
    std::vector<const Signature*> overloads;  // Several only if the node names none.
    std::string_view base;
    Quirk quirk = Quirk::None;
  };

  /// What the nested graphs of a node do. Operands go by position, since a rewrite may change which values they are.
  struct NestedEffects {
    std::vector<bool> aliased;
    std::vector<bool> written;
    bool resultsOverlap = false;
    bool reshapes = false;
    bool random = false;
    bool observable = false;
  };

  const Entry& entryOf(uint32_t opId);
  static void noteQuirks(Entry& entry);
  NestedEffects analyseNested(const Node& node);
  const Graph* functionOf(const Node& node);
  bool drawsRandomly(const Graph& function);
  Effects declaredEffects(const Node& node, const Signature& signature);
  void addHiddenEffects(const Node& node, Effects& effects);
  Effects nestedEffects(const Node& node);
  Effects assumedEffects(const Node& node) const;

  const Model& model_;
  std::vector<const Signature*> declared_;
  std::vector<std::optional<Entry>> entries_;
  absl::flat_hash_map<const Node*, NestedEffects> nested_;
  StringMap<std::vector<const Signature*>> candidates_;
  ViewMap<const Graph*> functions_;
  size_t functionsIndexed_ = 0;
  absl::flat_hash_map<const Graph*, bool> randomFunctions_;
  std::any notes_;
  uint32_t firstRandomOp_ = 0;  // Or the first that is not yet looked at.
};

/// `add_` for `aten.add_.Tensor`; empty for an operator outside the `aten` namespace.
std::string_view atenBaseName(std::string_view op);

/// Whether `name`, as a rule spells it, covers the operator `op`: `add`, `aten.add` and `aten.add.Tensor` all cover
/// `aten.add.Tensor`.
bool nameCovers(Dialect dialect, std::string_view name, std::string_view op);

/// Whether the dialect's own table has an operator that `name` covers.
bool isBuiltinOperator(Dialect dialect, std::string_view name);

/// Whether that table lists every operator of the namespace that `name` is in.
bool listsAllOperatorsLike(Dialect dialect, std::string_view name);

/// `op` with as much of its namespace and overload as `example` has.
std::string_view spelledLike(Dialect dialect, std::string_view op, std::string_view example);

/// `aten.add.Tensor` for `aten.add_.Tensor`; empty unless `op` is an in-place ATen operator.
std::string outOfPlaceName(std::string_view op);

/// Fails unless `op` can name an operator in every format.
absl::Status checkOperatorName(std::string_view op);

/// Whether `term` says the same as leaving `parameter` out.
bool isDefault(const Parameter& parameter, const Term& term);

}  // namespace graphmatch
