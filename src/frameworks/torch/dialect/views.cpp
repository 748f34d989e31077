#include "frameworks/torch/dialect/views.h"

#include <array>

#include "base/string_map.h"
#include "base/word_list.h"
#include "frameworks/torch/dialect/view_rules.h"

namespace graphmatch::aten {
namespace {

/// Each complex dtype, with that of its parts.
constexpr std::array<std::pair<DType, DType>, 3> kComplexParts = {
    {{DType::C32, DType::F16}, {DType::C64, DType::F32}, {DType::C128, DType::F64}}};

ViewMap<ViewRule> indexViewRules() {
  ViewMap<ViewRule> rules;
  for (const std::span<const ViewRow> table : {viewsOfAxes(), viewsOfParts(), reshapingViews()}) {
    rules.merge(indexByWords<ViewRule>(table));
  }
  return rules;
}

}  // namespace

ViewRule viewRuleFor(std::string_view name) {
  static const auto& rules = *new ViewMap<ViewRule>(indexViewRules());
  return findOrNull(rules, name);
}

DType dtypeOfView(const Call& call) {
  const DType source = call.types()[0]->dtype;
  if (const Term stated = call.argument("dtype"); !stated.isNone()) {
    return dtypeNamed(stated.text()).value_or(DType::Unknown);
  }
  for (const auto& [complex, part] : kComplexParts) {
    if (source == part && call.name().starts_with("view_as_complex")) return complex;
    if (source == complex && isAmong(call.name(), "view_as_real view_as_real_copy real imag")) return part;
  }
  return source;
}

}  // namespace graphmatch::aten
