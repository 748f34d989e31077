#include "frameworks/torch/dialect/autocast.h"

#include <algorithm>

#include "base/word_list.h"
#include "frameworks/torch/dialect/notes.h"
#include "frameworks/torch/dialect/views.h"

namespace graphmatch::aten {
namespace {

constexpr std::string_view kCastDown =
    "linear matmul mm bmm addmm baddbmm conv1d conv2d conv3d convolution scaled_dot_product_attention prelu";

// No device casts their operands.
constexpr std::string_view kNeverCast =
    "add sub mul div neg abs sqrt relu gelu silu sigmoid tanh erf hardswish hardsigmoid hardtanh clamp where maximum "
    "minimum masked_fill clone contiguous to _to_copy type_as zeros_like ones_like full_like";

// Some devices cast their operands up to f32, and none casts them down.
constexpr std::string_view kCastUp =
    "softmax log_softmax layer_norm rms_norm group_norm sum mean prod cumsum pow exp log rsqrt reciprocal cat stack";

/// Its arguments are the device type, the dtype, `enabled`, `cache_enabled`, the graph and the graph's operands.
bool isAutocastBlock(const Node& node) {
  return node.op().ends_with(".wrap_with_autocast") && node.arguments().size() > 3;
}

/// The dtype of the innermost block around `graph` that is for `device`; absent if there is none, or it turns autocast
/// off.
std::optional<DType> autocastDtypeOf(const Graph& graph, std::string_view device) {
  for (const Node* owner = graph.owner(); owner; owner = owner->graph().owner()) {
    if (!isAutocastBlock(*owner)) continue;
    const std::span<const Argument> arguments = owner->arguments();
    const Term& deviceType = arguments[0].term;
    const Term& dtype = arguments[1].term;
    const Term& enabled = arguments[2].term;
    if (!device.empty() && !device.starts_with(deviceType.text())) continue;
    if (enabled == Term::boolean(false)) return std::nullopt;
    return dtypeNamed(dtype.text()).value_or(DType::Unknown);
  }
  return std::nullopt;
}

/// Only a strict export leaves `cache_enabled` as None.
bool isInStrictBlock(const Graph& graph) {
  for (const Node* owner = graph.owner(); owner; owner = owner->graph().owner()) {
    if (isAutocastBlock(*owner) && owner->arguments()[3].term.isNone()) return true;
  }
  return false;
}

std::optional<DType> dtypeOfNodeUnderAutocast(const Node& node, Operators& operators) {
  if (!node.isCall() || node.results().empty() || !node.graph().owner()) return std::nullopt;
  return dtypeUnderAutocast(Call(node, operators));
}

bool mayBeMisrecorded(const Node& node, Operators& operators) {
  const std::optional<DType> real = dtypeOfNodeUnderAutocast(node, operators);
  if (!real) return false;
  if (*real == DType::Unknown) return isInStrictBlock(node.graph());
  const DType recorded = node.result()->type().dtype;
  return recorded != DType::Unknown && recorded != *real;
}

/// A strict export records dtypes as if autocast were off, in the block and in all that follows from it.
absl::Status checkRecords(Operators& operators) {
  for (const Graph* graph : operators.model().graphs()) {
    if (!graph->owner()) continue;
    for (const Node* node : graph->nodes()) {
      if (!mayBeMisrecorded(*node, operators)) continue;
      return invalid("the model's dtypes are unknown, since it records ", printable(node->op()),
                     " as if autocast were off; export it with strict=False");
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::optional<DType> dtypeUnderAutocast(const Call& call) {
  const Graph& graph = call.node().graph();
  if (!graph.owner() || call.name().empty()) return std::nullopt;
  const auto isEligible = [](const Type* type) { return isFloating(type->dtype) && type->dtype != DType::F64; };
  const auto eligible = std::find_if(call.types().begin(), call.types().end(), isEligible);
  if (eligible == call.types().end()) return std::nullopt;
  const std::optional<DType> lower = autocastDtypeOf(graph, (*eligible)->device);
  if (!lower || isAmong(call.name(), kNeverCast) || viewRuleFor(call.name())) return std::nullopt;
  if (isAmong(call.name(), kCastDown)) return lower;
  const auto isHalf = [&](const Type* type) { return isEligible(type) && type->dtype != DType::F32; };
  const bool hasHalf = std::any_of(call.types().begin(), call.types().end(), isHalf);
  if (isAmong(call.name(), kCastUp) && !hasHalf) return std::nullopt;
  return DType::Unknown;
}

absl::Status checkAutocast(const Substitution& substitution, Operators& operators) {
  std::optional<absl::Status>& records = operators.notes<Notes>().autocastRecords;
  if (!records) records = checkRecords(operators);
  GM_RETURN_IF_ERROR(*records);
  for (const Node* draft : substitution.drafts) {
    if (dtypeOfNodeUnderAutocast(*draft, operators) != DType::Unknown) continue;
    // A call that it replaces shows what autocast does with the operator.
    const auto isPrecedent = [&](const Node* node) {
      return node->opId() == draft->opId() && node->result()->type().dtype == draft->result()->type().dtype;
    };
    if (std::any_of(substitution.removed.begin(), substitution.removed.end(), isPrecedent)) continue;
    return invalid("the dtype that autocast gives aten.", atenName(draft->op()), " is unknown");
  }
  return absl::OkStatus();
}

}  // namespace graphmatch::aten
