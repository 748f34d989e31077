#include "frameworks/generic/dialect/semantics.h"

namespace graphmatch::generic {
namespace {

constexpr DialectTraits kTraits = {
    .dialect = Dialect::Generic,
    .name = "generic",
    .framework = "Text",
    .hasMutableTensors = false,
    .unknownOperatorsArePure = true,
    .nodeNames = NodeNames::Optional,
    .copyOperator = "Identity",
    .constantOperator = "Constant",
    .shownEnumPrefix = "torch.",  // As in the views of a .pt2.
};

class GenericSemantics final : public Semantics {
 public:
  using Semantics::Semantics;

  bool commutes(const Node& node) const override { return node.op() == "Add" || node.op() == "Mul"; }

  std::optional<CallForm> transposeOf(Value* value, const Term& axes) const override {
    return CallForm{"Transpose", {Argument::positional(value), Argument::keyword("perm", axes)}};
  }
};

}  // namespace

const Semantics& semantics() {
  static const OperatorNames names;
  static const GenericSemantics instance(kTraits, names);
  return instance;
}

}  // namespace graphmatch::generic
