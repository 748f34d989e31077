#include "frameworks/caffe/dialect/semantics.h"

#include <algorithm>

#include "analysis/graph_facts.h"
#include "base/failure.h"
#include "frameworks/caffe/dialect/in_place.h"
#include "frameworks/caffe/dialect/kernels/table.h"
#include "frameworks/caffe/dialect/new_calls.h"
#include "frameworks/caffe/dialect/paraphrases.h"
#include "frameworks/caffe/dialect/phases.h"
#include "frameworks/caffe/dialect/schema.h"
#include "frameworks/caffe/dialect/types.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

constexpr OperatorKinds kOperatorKinds = {
    .products = "*onvolution* InnerProduct LSTM RNN",
    .reductions = "Pooling BatchNorm LRN MVN Normalize Softmax* Reduction ArgMax",
    .movements = "Reshape Flatten Permute Concat Slice Crop Tile Embed",
    .elementwise = "Scale Bias Eltwise Dropout PReLU",
};

// A layer reads its bottoms and fills its tops. Forks add fields to the stock layers, so signatures are open.
constexpr DialectTraits kTraits = {
    .dialect = Dialect::Caffe,
    .name = "caffe",
    .framework = "Caffe",
    .unknownOperatorsArePure = true,
    .nodeNames = NodeNames::KeyToWeights,
    .storesAttributesOnly = true,
    .hasOpenSignatures = true,
    .tiesWeights = true,
    .copyOperator = "Split",
    .floatArguments = DType::F32,
    .outputKeys = OutputKeys::Names,
    .operatorKinds = kOperatorKinds,
};

class CaffeNames final : public OperatorNames {
 public:
  bool isUnlisted(std::string_view name) const override { return stockLayer(name) != nullptr; }
};

void addSharing(const Node& layer, Effects& effects) {
  const bool writes = writesVisibly(layer);
  if (layer.operands().empty() || (!writes && !givesViews(layer))) return;
  effects.aliased = {layer.operands()[0]};
  effects.surelyAliases = !writes || layer.results().size() == 1;
  if (writes) effects.written = effects.aliased;
}

template <typename Check>
absl::Status statusOf(const Check& check) {
  return guarded([&] {
    check();
    return absl::OkStatus();
  });
}

class CaffeSemantics final : public Semantics {
 public:
  using Semantics::Semantics;

  Effects assumedEffects(const Node& node) const override {
    Effects effects;
    addSharing(node, effects);
    return effects;
  }

  EffectsRule effectsRuleFor(std::string_view /*op*/) const override {
    return [](const Node& node, Operators& /*operators*/, Effects& effects) { addSharing(node, effects); };
  }

  bool commutes(const Node& node) const override {
    return node.op() == "Eltwise" && node.operands().size() == 2 && !node.argument("coeff") && !writesVisibly(node);
  }

  SizeContents refineTypes(Model& model) const override {
    Operators operators(model);
    for (const Node* layer : model.graph().nodes()) refineResults(*layer, operators);
    return {};
  }

  absl::StatusOr<std::vector<Type>> inferResults(const Node& node, Operators& operators) const override {
    return guarded([&]() -> absl::StatusOr<std::vector<Type>> {
      if (node.body()) return std::vector<Type>();
      checkLayer(node, operators);
      return typesOfResults(node, operators);
    });
  }

  Kernel kernelFor(std::string_view op) const override { return compute::caffe::kernelFor(op); }

  std::optional<Paraphrase> paraphrase(const Node& node, std::string_view name) const override {
    return paraphraseOf(node, name);
  }

  absl::Status respell(Node& draft) const override {
    return statusOf([&] { fillInParams(draft); });
  }

  absl::StatusOr<WeightForm> weightOf(const Tensor& content, std::string_view key, Model& model) const override {
    if (content.dtype != DType::F32) return invalid("a blob holds f32, not ", nameOf(content.dtype));
    return Semantics::weightOf(content, key, model);
  }

  absl::StatusOr<std::vector<Retyping>> admit(const Substitution& substitution, GraphFacts& facts) const override {
    return guarded([&]() -> absl::StatusOr<std::vector<Retyping>> {
      checkUnknownArguments(substitution, facts.operators());
      checkKeepsPhases(substitution);
      return std::vector<Retyping>();
    });
  }

  absl::Status checkRegion(const RegionBorder& region, GraphFacts& facts) const override {
    if (!region.becomesCall) return absl::OkStatus();
    for (const Node* layer : region.members) {
      const bool isOnWrittenStorage =
          writesVisibly(*layer) || (givesViews(*layer) && facts.isWritten(layer->operands()[0]));
      if (isOnWrittenStorage)
        return invalid(quote(layer->label()),
                       " shares storage that is overwritten in place, and a new layer would not");
    }
    return statusOf([&] { checkSamePhases(region.members); });
  }

  size_t zoneOf(const Node& call, GraphFacts& /*facts*/) const override { return StringHash()(phasesOf(call)); }

  absl::Status checkAsInput(const Value& value) const override {
    const std::optional<Shape>& shape = value.type().shape;
    if (shape && std::ranges::all_of(*shape, &Dim::isStatic)) return absl::OkStatus();
    return invalid(quote(value.name()), " is ", printable(value.type().toString()), ", and an input needs a shape");
  }

  absl::Status rename(Value& value, std::string_view name) const override {
    if (!value.isWeight()) return Semantics::rename(value, name);
    return invalid(quote(value.name()), " is called after its layer; rename that");
  }

  /// Caffe loads all blobs of a layer or none, and fills those that it does not load.
  absl::Status strip(Value& holder) const override {
    for (const Use* use : holder.uses()) {
      for (Value* blob : use->user()->operands()) {
        if (blob->isWeight() && blob->stored().tensor) GM_RETURN_IF_ERROR(Semantics::strip(*blob));
      }
    }
    return absl::OkStatus();
  }
};

}  // namespace

const Semantics& semantics() {
  static const CaffeNames names;
  static const CaffeSemantics instance(kTraits, names);
  return instance;
}

}  // namespace graphmatch::caffe
