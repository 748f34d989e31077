#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "dialect/effects.h"
#include "dialect/operator_names.h"
#include "dialect/sizes_in_graphs.h"
#include "dialect/substitution.h"
#include "dialect/traits.h"

namespace graphmatch {

class GraphFacts;
class Operators;

namespace compute {
class Call;
struct Datum;
}  // namespace compute

/// A call that a dialect proposes, for the caller to draft.
struct CallForm {
  std::string_view op;
  std::vector<Argument> arguments;
};

/// What a call says with some arguments, said with others that it leaves out.
struct Paraphrase {
  struct Item {
    std::string_view name;
    std::vector<Term> terms;  ///< Several make a list.
  };

  std::vector<std::string_view> replaced;
  std::vector<Item> arguments;
};

/// How a new weight goes into a model.
struct WeightForm {
  std::string_view name;
  Role role;
  Type type;
};

/// Where a node lists the operands that each of its graphs receives unchanged, as its last inputs.
struct SharedOperandsPlace {
  size_t firstArgument;                   ///< They are the arguments from here on,
  bool inList = false;                    ///< or the items of this one, the last.
  Passing passing = Passing::Positional;  ///< Of a further one.
};

/// A call that runs one of two graphs on its shared operands, and gives that graph's outputs.
struct Branches {
  Term condition;
  const Graph* ifTrue;
  const Graph* ifFalse;
  std::span<Value* const> operands;  ///< Of graphs that are functions of the model, rather than nested in the call.
};

/// What the operators of one dialect mean. Everything outside a framework's folder asks here, and never looks at an
/// operator's name. A fact about one operator is a tag in its signature, unless it depends on the call's arguments.
///
/// Each default is the cautious one: it knows nothing, and so blocks the edit that would need to know. An object holds
/// no state, and threads share it.
class Semantics {
 public:
  using EffectsRule = void (*)(const Node& node, Operators& operators, Effects& effects);
  using Kernel = compute::Datum (*)(compute::Call&);

  Semantics(const DialectTraits& traits, const OperatorNames& names) : traits_(traits), names_(names) {}
  Semantics(const Semantics&) = delete;
  Semantics& operator=(const Semantics&) = delete;
  virtual ~Semantics() = default;

  const DialectTraits& traits() const { return traits_; }
  const OperatorNames& names() const { return names_; }

  // What a call does.

  /// The effects of a call that has no signature, apart from those of its graphs. By default, all that the traits
  /// allow.
  virtual Effects assumedEffects(const Node& node) const;

  /// What corrects the declared effects of `op` where they depend on the arguments; or null. It is asked once a model.
  virtual EffectsRule effectsRuleFor(std::string_view /*op*/) const { return nullptr; }

  /// Whether the two operands of a call may be swapped, though no signature says so or it has options that are set.
  virtual bool commutes(const Node& /*node*/) const { return false; }

  /// Whether an exporter adds such a node beside those that the user means, to assert something or to compute a size.
  /// A region takes it along.
  virtual bool isBookkeeping(const Node& /*node*/) const { return false; }

  /// Whether `call` may have weights that are none of its arguments, and that its runtime finds by the call's name.
  virtual bool mayHaveHiddenWeights(const Node& /*call*/) const { return false; }

  /// The key of the weight whose new content `output` of a graph is, if it is no result.
  virtual std::optional<std::string_view> weightUpdatedBy(const Argument& /*output*/) const { return std::nullopt; }

  /// Absent if `owner` has no such operands. By default they are its captured ones.
  virtual std::optional<SharedOperandsPlace> sharedOperandsOf(const Node& owner) const;

  /// Absent if `node` is no such call.
  virtual std::optional<Branches> branchesOf(const Node& /*node*/) const { return std::nullopt; }

  /// Whether `node` marks where numbers are quantised, which a back end must still see if its operands are constant.
  virtual bool quantises(const Node& /*node*/) const { return false; }

  /// The name of the function that a call of another name runs once on its operands; or nothing.
  virtual std::string_view calleeOf(const Node& /*node*/) const { return {}; }

  /// The names of all functions that the attributes of `node` refer to.
  virtual std::vector<std::string_view> functionsNamedBy(const Node& /*node*/) const { return {}; }

  /// Whether `node` decides which calls run, or how often. Waiting for it is not the same as reading it.
  virtual bool steers(const Node& /*node*/) const { return false; }

  /// Whether the file lets callers pass the result `value`, so that its producer does not tell what it holds.
  virtual bool mayBeFed(const Value& /*value*/) const { return false; }

  // What a call gives.

  /// Works out the types of all values again from those of the model's inputs, whose unknown sizes get symbols. Where a
  /// file states something else, that gives way. It does nothing where the file records all types.
  virtual SizeContents refineTypes(Model& /*model*/) const { return {}; }

  /// Whether the data, and not only the sizes of the inputs, may decide a symbolic `size`, so that it may well be 0.
  virtual bool dependsOnData(const Dim& /*size*/) const { return true; }

  /// A type for each result of `node`, which may be a draft, as far as its arguments tell; or none at all. It fails if
  /// the call is certain not to run.
  virtual absl::StatusOr<std::vector<Type>> inferResults(const Node& /*node*/, Operators& /*operators*/) const {
    return std::vector<Type>();
  }

  /// The rank of a value whose type has none, if its neighbours imply one.
  virtual std::optional<size_t> impliedRank(const Value& /*value*/) const { return std::nullopt; }

  /// What computes the calls of `op`, as its signature spells it; null if the evaluator does not know the operator.
  virtual Kernel kernelFor(std::string_view /*op*/) const { return nullptr; }

  /// Whether exporters spell a constant with such a call, besides a cast. Patterns see through it if it is small.
  virtual bool disguisesConstant(const Node& /*node*/) const { return false; }

  // Arguments.

  /// The dtype that an integer argument stands for, and the reverse, where a file spells dtypes as numbers.
  virtual std::optional<DType> dtypeOfCode(int64_t /*code*/) const { return std::nullopt; }
  virtual std::optional<int64_t> codeOfDtype(DType /*dtype*/) const { return std::nullopt; }

  /// The name of the function's attribute that `term`, an argument within that function, stands for; or nothing.
  virtual std::string_view attributeReferredTo(const Term& /*term*/, const Model& /*model*/) const { return {}; }

  /// The attributes that `function` has where a call leaves them out.
  virtual std::span<const Argument> defaultsOf(const Graph& /*function*/) const { return {}; }

  /// Absent unless other arguments of `node` override the default of the parameter `name`, which it leaves out.
  virtual std::optional<Paraphrase> paraphrase(const Node& /*node*/, std::string_view /*name*/) const {
    return std::nullopt;
  }

  /// Whether a plain number may be passed as it is for this tensor parameter.
  virtual bool takesNumber(const Signature& /*signature*/, const Parameter& /*parameter*/) const { return false; }

  /// What a view shows for a parameter that is left to the default `value`.
  virtual Term shownDefault(const Term& value) const { return value; }

  // Drafting. A call is absent if the dialect has none for the job.

  /// A call whose result is `value` under another name.
  virtual std::optional<CallForm> copyOf(Value* value) const;

  /// A call whose result has the content of `value` in storage of its own.
  virtual std::optional<CallForm> snapshotOf(Value* /*value*/) const { return std::nullopt; }

  /// A call that puts the axes of `value` in the order of the list `axes`.
  virtual std::optional<CallForm> transposeOf(Value* /*value*/, const Term& /*axes*/) const { return std::nullopt; }

  /// A call that gives one size of `value` as a number.
  virtual std::optional<CallForm> sizeOf(Value* /*value*/, int64_t /*axis*/) const { return std::nullopt; }

  /// Where sizes are tensors: drafts a vector of `sizes`, or for `isScalar` the only one. Null if it cannot.
  virtual Value* draftSizes(std::span<const SizeSource> /*sizes*/, bool /*isScalar*/, CallBuilder& /*build*/) const {
    return nullptr;
  }

  /// Respells the arguments of `draft` that a pattern takes, but the model's version does not. It fails if it cannot.
  virtual absl::Status respell(Node& /*draft*/) const { return absl::OkStatus(); }

  /// The form of `content` as a new weight of `model` under `key`. It fails if the model can hold none.
  virtual absl::StatusOr<WeightForm> weightOf(const Tensor& content, std::string_view key, Model& model) const;

  // What a model may become.

  /// Whether the file of `model` records the whole type of every value, so that a new one needs one too.
  virtual bool recordsAllTypes(const ModelInfo& /*model*/) const { return false; }

  /// Whether users run the functions of `model`, so that one needs no caller.
  virtual bool hasEntryPoints(const ModelInfo& /*model*/) const { return false; }

  /// Converts `model` to a later `version` of the operators. On failure it has not changed.
  virtual absl::Status raiseVersion(Model& model, int64_t version) const;

  /// Whether nothing but a caller who overrides it can change `weight`, which is not a constant.
  virtual bool mayFreeze(const Value& /*weight*/) const { return false; }

  /// Makes constants of the variables beside the weights that nothing updates, and returns their number.
  virtual size_t freezeState(Model& /*model*/) const { return 0; }

  /// Whether the replacements may stand for the old values, beyond what dtypes, shapes and effects tell. If so, it
  /// gives the types that have to change with them.
  virtual absl::StatusOr<std::vector<Retyping>> admit(const Substitution& /*substitution*/,
                                                      GraphFacts& /*facts*/) const {
    return std::vector<Retyping>();
  }

  /// The same for the calls of a graph that take the place of the node which ran it.
  virtual absl::Status admitInlined(const Substitution& /*substitution*/, GraphFacts& /*facts*/) const {
    return absl::OkStatus();
  }

  /// Fails if `region` cannot be taken out of its graph.
  virtual absl::Status checkRegion(const RegionBorder& /*region*/, GraphFacts& /*facts*/) const {
    return absl::OkStatus();
  }

  /// Only calls of one zone can be in one region, as those of one branch or of one phase.
  virtual size_t zoneOf(const Node& /*call*/, GraphFacts& /*facts*/) const { return 0; }

  /// What to do in order to cut a region out of a function.
  virtual std::string_view howToReachFunction() const {
    return "inline that function first, with gm simplify --inline";
  }

  /// Fails, with a clause that says why, if an inner `value` cannot become an input or an output of its model.
  virtual absl::Status checkAsInput(const Value& /*value*/) const { return absl::OkStatus(); }
  virtual absl::Status checkAsOutput(const Value& /*value*/) const { return absl::OkStatus(); }

  /// Drops what a model no longer needs once a region has been cut out of its main graph.
  virtual void dropAfterCut(Model& /*model*/) const {}

  /// A node that needs `input` to have the unusual strides that its type records; or null.
  virtual const Node* findStrideDependent(const Value& /*input*/, GraphFacts& /*facts*/) const { return nullptr; }

  /// Logs what a runtime may dislike about the operator `merged`, which has just been made.
  virtual void warnOfMerged(const Node& /*merged*/) const {}

  // Point edits. One that fails has changed nothing.

  /// Gives `value` a name that is free, so that its file has that name too.
  virtual absl::Status rename(Value& value, std::string_view name) const;

  /// Fails if the file cannot store `weight` under `key`, which is free.
  virtual absl::Status checkKey(const Value& /*weight*/, std::string_view /*key*/) const { return absl::OkStatus(); }

  /// Brings `call` in line with operands whose types are no longer those that `old` had. It fails if the call may then
  /// raise or compute something else, for a reason that `inferResults` does not see.
  virtual absl::Status refit(Node& /*call*/, const Node& /*old*/, Operators& /*operators*/) const {
    return absl::OkStatus();
  }

  /// Fails if the file cannot hold another content or key for `weight`.
  virtual absl::Status checkNewContent(const Value& /*weight*/) const { return absl::OkStatus(); }

  /// Takes the data from a weight, or from a constant that a call states, so that the file is small and still loads.
  virtual absl::Status strip(Value& holder) const;

 private:
  DialectTraits traits_;
  const OperatorNames& names_;
};

/// The table of dialects, in the order of their enumerators; and one of its rows.
std::span<const Semantics* const> allSemantics();
inline const Semantics& semanticsOf(Dialect dialect) { return *allSemantics()[static_cast<size_t>(dialect)]; }
inline const Semantics& semanticsOf(const Graph& graph) { return semanticsOf(graph.model().info().dialect); }

/// Whether `call` only states a constant.
inline bool statesConstant(const Node& call) {
  return call.op() == semanticsOf(call.graph()).traits().constantOperator;
}

}  // namespace graphmatch
