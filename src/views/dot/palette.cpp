#include "views/dot/palette.h"

#include <algorithm>

#include "base/text.h"

namespace graphmatch::dot {
namespace {

constexpr Swatch kProduct = {"product", {"#d2e3fc", "#4d86d9"}};
constexpr Swatch kReduction = {"reduction", {"#d3f0e4", "#3c9d79"}};
constexpr Swatch kElementwise = {"elementwise", {"#fef3cf", "#d0a22e"}};
constexpr Swatch kMovement = {"data movement", {"#eceff1", "#90a0a8"}};
constexpr Swatch kControl = {"runs a graph", {"#e9dcf8", "#9468c9"}};
constexpr Swatch kEffect = {"effect", {"#fbdcd9", "#d3695f"}};
constexpr Swatch kOther = {"other", {"#ffffff", "#80868b"}};

bool isListed(std::string_view name, std::string_view globs) {
  const auto fits = [name](std::string_view glob) { return !glob.empty() && globMatches(glob, name); };
  return std::ranges::any_of(split(globs, ' '), fits);
}

const Swatch& swatchByTags(const Signature& signature) {
  if (signature.random || signature.stateful || signature.asserts) return kEffect;
  if (signature.pointwise || signature.cast) return kElementwise;
  const auto isView = [](const ResultSignature& result) { return result.aliasSet != 0; };
  const bool writes = std::ranges::any_of(signature.parameters, &Parameter::written);
  if (writes) return kEffect;
  return signature.view || signature.copy || std::ranges::any_of(signature.results, isView) ? kMovement : kOther;
}

}  // namespace

const Swatch& Palette::swatchOf(const Node& call) {
  const Swatch*& swatch = byOperator_[call.opId()];
  if (!swatch) swatch = &classify(call);
  return *swatch;
}

const Swatch& Palette::classify(const Node& call) const {
  if (call.hasSubgraphs() || operators_.functionOf(call) || operators_.semantics().steers(call)) return kControl;
  const std::string_view name = operators_.names().plainName(call.op());
  const OperatorKinds& kinds = operators_.traits().operatorKinds;
  if (isListed(name, kinds.products)) return kProduct;
  if (isListed(name, kinds.reductions)) return kReduction;
  if (isListed(name, kinds.movements)) return kMovement;
  if (isListed(name, kinds.elementwise)) return kElementwise;
  const Signature* signature = operators_.signatureOf(call);
  return signature ? swatchByTags(*signature) : kOther;
}

std::vector<const Swatch*> Palette::legend() const {
  std::vector<const Swatch*> swatches = {&kProduct, &kReduction, &kElementwise, &kMovement, &kControl, &kEffect};
  std::erase_if(swatches, [&](const Swatch* swatch) { return std::ranges::count(byOperator_, swatch) == 0; });
  return swatches;
}

}  // namespace graphmatch::dot
