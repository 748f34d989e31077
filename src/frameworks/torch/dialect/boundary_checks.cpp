#include "frameworks/torch/dialect/boundary_checks.h"

#include <algorithm>

#include "base/status.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::aten {
namespace {

/// PyTorch takes a bool in a program's signature for a constant, and then fails to load the program.
absl::Status checkNotBool(const Value& value, std::string_view place) {
  const bool isArchive = value.producer()->graph().model().info().format == Format::Pt2;
  if (!isArchive || value.type().kind != Type::Kind::Bool) return absl::OkStatus();
  return invalid("PyTorch cannot load the bool ", quote(value.name()), " as an ", place);
}

}  // namespace

absl::Status checkAsCustomOperator(const RegionBorder& region) {
  for (const std::span<Value* const> values : {region.inputs, region.outputs}) {
    for (const Value* value : values) {
      if (value->role() != Role::Token && (value->type().isTensor() || value->type().isScalar())) continue;
      return invalid("a custom operator takes and gives only tensors and numbers, and ", quote(value->name()),
                     " is neither");
    }
  }
  for (const Value* output : region.outputs) {
    if (region.outputs.size() == 1 || output->type().kind != Type::Kind::Bool) continue;
    return invalid("PyTorch cannot load the bool ", quote(output->name()),
                   " as one of several results; include its users");
  }
  const auto hasToken = [](const Node* member) { return member->op() == "higher_order.with_effects"; };
  const auto ordered = std::ranges::find_if(region.members, hasToken);
  if (ordered == region.members.end()) return absl::OkStatus();
  return invalid("a merged operator cannot hold ", quote((*ordered)->label()));
}

absl::Status checkAsProgramInput(const Value& value) {
  if (value.type().kind != Type::Kind::Other) return checkNotBool(value, "input");
  return invalid(quote(value.name()), " is neither a tensor nor a number, so it cannot become an input");
}

absl::Status checkAsProgramOutput(const Value& value) { return checkNotBool(value, "output"); }

}  // namespace graphmatch::aten
