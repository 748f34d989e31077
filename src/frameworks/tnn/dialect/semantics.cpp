#include "frameworks/tnn/dialect/semantics.h"

#include <algorithm>

#include "base/failure.h"
#include "base/status.h"
#include "base/word_list.h"
#include "compute/datum.h"
#include "frameworks/tnn/dialect/resources.h"

namespace graphmatch::tnn {
namespace {

constexpr OperatorKinds kOperatorKinds = {
    .products = "*onvolution* *InnerProduct MatMul LSTM*",
    .reductions = "*Pooling* *Norm* Softmax* Reduce*",
    .movements = "Reshape Flatten Permute *Concat *Slice* Split* ShuffleChannel Pad* *Upsample",
    .elementwise = "*Add Sub Mul Div *ReLU* Sigmoid Tanh Hard* Clip",
};

// A layer reads blobs and makes new ones. A host converter's layers may have attributes that TNN's own lack.
constexpr DialectTraits kTraits = {
    .dialect = Dialect::Tnn,
    .name = "tnn",
    .framework = "TNN",
    .hasMutableTensors = false,
    .unknownOperatorsArePure = true,
    .nodeNames = NodeNames::KeyToWeights,
    .hasOpenSignatures = true,
    .shownEnumPrefix = "torch.",  // As in the views of a .pt2.
    .operatorKinds = kOperatorKinds,
};

constexpr size_t kImageRank = 4;
constexpr std::string_view kNotInBlobNames = " \t\n\v\f\r\",:";

bool isImageLayer(const Node& layer) {
  return isAmong(layer.op(), "Convolution Deconvolution QuantizedConvolution Pooling QuantizedPooling Upsample");
}

bool keepsRank(const Node& layer) {
  return isAmong(layer.op(), "ReLU ReLU6 PReLU Sigmoid Tanh Clip Add Sub Mul BatchNormCxx Concat SplitV Softmax");
}

compute::Datum refuseToEvaluate(compute::Call& /*call*/) {
  failWith(absl::UnimplementedError("no layer of TNN can be evaluated, since a .tnnproto holds no weights"));
}

class TnnSemantics final : public Semantics {
 public:
  using Semantics::Semantics;

  bool commutes(const Node& node) const override { return node.op() == "Add" || node.op() == "Mul"; }

  bool mayHaveHiddenWeights(const Node& call) const override {
    return !surelyHasNoWeights(call) && !bringsWeights(call);
  }

  Kernel kernelFor(std::string_view /*op*/) const override { return refuseToEvaluate; }

  /// A .tnnproto has types only for its inputs, but its image layers imply a rank.
  std::optional<size_t> impliedRank(const Value& value) const override {
    const auto readsImage = [](const Use* use) { return use->index() == 0 && isImageLayer(*use->user()); };
    const Value* blob = &value;
    while (!blob->type().shape) {
      const Node& layer = *blob->producer();
      if (isImageLayer(layer) || std::any_of(blob->uses().begin(), blob->uses().end(), readsImage)) return kImageRank;
      if (!keepsRank(layer) || layer.operands().empty()) return std::nullopt;
      blob = layer.operands()[0];
    }
    return blob->type().shape->size();
  }

  std::optional<CallForm> transposeOf(Value* value, const Term& axes) const override {
    return CallForm{"Permute", {Argument::positional(value), Argument::positional(axes)}};
  }

  absl::StatusOr<WeightForm> weightOf(const Tensor& content, std::string_view key, Model& model) const override {
    if (model.info().format == Format::Tnn) return invalid("a .tnnproto holds no weights");
    return Semantics::weightOf(content, key, model);
  }

  absl::Status rename(Value& value, std::string_view name) const override {
    if (value.producer()->graph().model().info().format != Format::Tnn) return Semantics::rename(value, name);
    const bool isKey = (value.isWeight() && !value.stored().tensor) || hasScales(value);
    if (isKey) return invalid("TNN finds data in the .tnnmodel by the name ", quote(value.name()));
    if (name.find_first_of(kNotInBlobNames) != std::string_view::npos)
      return invalid("in a .tnnproto, a name has no space, quote, comma or colon");
    return Semantics::rename(value, name);
  }
};

}  // namespace

const Semantics& semantics() {
  static const OperatorNames names;
  static const TnnSemantics instance(kTraits, names);
  return instance;
}

}  // namespace graphmatch::tnn
