#include "typing/refinement.h"

#include <algorithm>

#include "base/failure.h"
#include "graphmatch/base/limits.h"
#include "typing/size_contents.h"

namespace graphmatch::typing {
namespace {

constexpr std::string_view kMadeUpPrefix = "unk";

Shape shapeOf(const Sizes& sizes) {
  if (sizes.size() > limits::kRank) fail("it gives ", sizes.size(), " axes");
  Shape shape;
  for (const Size& size : sizes) {
    if (size.number().value_or(0) < 0) fail("it gives a size of ", numberOf(size));
    shape.push_back(size.toDim());
  }
  return shape;
}

}  // namespace

absl::StatusOr<std::vector<Shape>> shapesByRule(SizeRule rule, const TypedCall& call) {
  std::vector<Shape> shapes;
  const size_t count = call.node().results().size();
  if (!rule || count == 0) return shapes;
  const absl::Status status = guarded([&] {
    const std::vector<Sizes> sizes = rule(call);
    for (size_t i = 0; i < count; ++i) shapes.push_back(shapeOf(sizes[i % sizes.size()]));
    return absl::OkStatus();
  });
  if (absl::IsFailedPrecondition(status)) return std::vector<Shape>();
  GM_RETURN_IF_ERROR(status);
  return shapes;
}

void noteContent(ContentRule rule, const Node& node, const Signature& signature, SizeContents& contents) {
  if (!rule || node.results().size() != 1) return;
  const auto holdsSizes = [&](const Value* operand) { return contents.contains(operand); };
  const bool measures = rule == contents::sizesOfOperand || rule == contents::rankOfOperand;
  if (!measures && std::none_of(node.operands().begin(), node.operands().end(), holdsSizes)) return;
  const Type& type = node.result()->type();
  if ((type.dtype != DType::I32 && type.dtype != DType::I64) || type.quantisation) return;
  guarded([&] {
    Sizes content = rule({node, signature, contents});
    const Size count = productOf(TypedCall::sizesOf(*node.result()));
    if (content.size() <= limits::kRank && count.is(std::ssize(content))) contents[node.result()] = std::move(content);
    return absl::OkStatus();
  }).IgnoreError();
}

void setShape(Value& value, const Shape& shape) {
  if (value.type().shape == shape) return;
  Type type = value.type();
  type.shape = shape;
  value.producer()->graph().setType(&value, type);
}

void learnShape(Value& value, const std::optional<Shape>& inferred) {
  const std::optional<Shape>& stated = value.type().shape;
  if (!value.type().isTensor() || (!stated && !inferred)) return;
  Shape shape = inferred ? *inferred : *stated;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Dim& dim = shape[axis];
    const Dim old = stated && stated->size() == shape.size() ? (*stated)[axis] : Dim();
    if (!dim.isKnown() || (old.isStatic() && mentionsMadeUpSize(dim))) dim = old;
    if (!dim.isKnown()) dim = Dim::symbolic(cat(kMadeUpPrefix, value.id(), '_', axis));
  }
  setShape(value, shape);
}

bool mentionsMadeUpSize(const Dim& size) { return size.expression().find(kMadeUpPrefix) != std::string::npos; }

void OpenSizeNamer::name(Value& input) {
  std::optional<Shape> shape = input.type().shape;
  if (!shape) return;
  for (Dim& dim : *shape) {
    if (!dim.isKnown()) dim = Dim::symbolic(freeSymbol());
  }
  setShape(input, *shape);
}

std::string OpenSizeNamer::freeSymbol() {
  if (taken_.empty()) {
    for (size_t id = 0; id < model_.valueIdLimit(); ++id) {
      for (const Dim& dim : model_.valueWithId(id)->type().shape.value_or(Shape())) taken_.insert(dim.expression());
    }
  }
  while (taken_.contains(cat('s', count_))) ++count_;
  std::string symbol = cat('s', count_);
  taken_.insert(symbol);
  return symbol;
}

}  // namespace graphmatch::typing
