#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rewrite/call_resolver.h"
#include "rewrite/splice.h"

namespace graphmatch {

/// Whether `term` is a size that is symbolic or unknown, as an expression gives it.
inline bool isOpenSize(const Term& term) { return term.is(Term::Kind::Opaque) && term.wire() == 0; }

/// Makes the new nodes and weights of a splice, in the model's own form and with their types and origins. It only
/// drafts, so giving up leaves the graph as it was.
class Drafter final : public CallBuilder {
 public:
  /// `splice` has its matched nodes and its rule. The evaluator's environment has the graph's facts.
  Drafter(Splice& splice, Evaluator& evaluator)
      : splice_(splice), graph_(splice.matched[0]->graph()), semantics_(semanticsOf(graph_)), evaluator_(evaluator) {}

  /// A call of `op`. A result whose spec has no type gets the inferred one, if there is any. `ancestor` is the
  /// matched node whose label or other arguments the rule gives it.
  absl::StatusOr<Node*> call(std::string_view op, std::span<const GivenArgument> given,
                             std::span<const ValueSpec> results, std::string_view name = {},
                             const Node* ancestor = nullptr);

  /// `tensor` as a new weight, or the matched constant that already holds it. `beside` lends it its module.
  absl::StatusOr<Value*> weight(const Tensor& tensor, std::string_view hint, const Node* beside = nullptr,
                                std::shared_ptr<const Quantisation> quantisation = nullptr);

  /// `tensor` as a new weight called `name`. That gets a number after it, unless it is free or the splice frees it.
  absl::StatusOr<Value*> namedWeight(const Tensor& tensor, std::string_view name);

  /// Adds to the splice that a new weight with `tensor` replaces `old`. It takes that name where the dialect allows.
  absl::Status replaceByWeight(Value& old, const Tensor& tensor);

  /// `term` with a weight in the place of each tensor, named after `hint`. Without a hint, tensors stay.
  absl::StatusOr<Term> withWeights(const Term& term, std::string_view hint, const Node& beside);

  Value* build(std::string_view op, std::span<const Argument> arguments) override;
  Term list(std::span<const int64_t> numbers) override;

 private:
  struct WeightSpec {
    std::string_view name;
    bool keepsName = false;  ///< Otherwise a name that is taken gets a number after it.
    const Value* onDeviceOf = nullptr;
    std::shared_ptr<const Quantisation> quantisation;
  };

  Term withComputedSizes(const Term& term);
  SizeSource sourceOf(const Term& size) const;
  Term draftNumber(const Term& size);
  absl::StatusOr<Value*> newWeight(const Tensor& tensor, WeightSpec spec);
  const Node& predecessorOf(std::string_view op) const;
  absl::StatusOr<const Node*> ownerOfWeightsFor(const ResolvedCall& call, std::string_view name,
                                                const Node* ancestor) const;
  std::string_view nameAfter(const Node& predecessor, std::string_view op);

  Splice& splice_;
  Graph& graph_;
  const Semantics& semantics_;
  Evaluator& evaluator_;
};

}  // namespace graphmatch
