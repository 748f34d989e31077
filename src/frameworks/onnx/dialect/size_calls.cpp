#include "frameworks/onnx/dialect/size_calls.h"

#include <algorithm>

#include "dialect/signature.h"

namespace graphmatch::onnx {
namespace {

constexpr int64_t kOpsetWithPartialShapes = 15;

Value* shapeOf(Value* holder, CallBuilder& build) { return build("Shape", {Argument::positional(holder)}); }

Value* pick(Value* holder, const Term& axes, CallBuilder& build) {
  return build("Gather", {Argument::positional(shapeOf(holder, build)), Argument::positional(axes)});
}

Value* sizesAlong(Value* holder, const std::vector<int64_t>& axes, CallBuilder& build) {
  const auto isGap = [](int64_t axis, int64_t next) { return next != axis + 1; };
  if (std::adjacent_find(axes.begin(), axes.end(), isGap) != axes.end()) return pick(holder, build.list(axes), build);
  if (axes.size() == holder->type().shape.value().size()) return shapeOf(holder, build);
  if (versionFor(holder->producer()->graph().model().info(), "Shape").value_or(INT64_MAX) < kOpsetWithPartialShapes)
    return pick(holder, build.list(axes), build);
  return build("Shape", {Argument::positional(holder), Argument::keyword("start", Term::integer(axes.front())),
                         Argument::keyword("end", Term::integer(axes.back() + 1))});
}

}  // namespace

Value* draftSizes(std::span<const SizeSource> sizes, bool isScalar, CallBuilder& build) {
  if (isScalar) return pick(sizes[0].holder, Term::integer(sizes[0].axisOrNumber), build);
  std::vector<Argument> parts;
  for (auto next = sizes.begin(); next != sizes.end();) {
    Value* holder = next->holder;
    std::vector<int64_t> run;
    for (; next != sizes.end() && next->holder == holder; ++next) run.push_back(next->axisOrNumber);
    parts.push_back(Argument::positional(holder ? Term::value(sizesAlong(holder, run, build)) : build.list(run)));
  }
  if (parts.size() == 1) return parts[0].term.asValue();
  parts.push_back(Argument::keyword("axis", Term::integer(0)));
  return build.build("Concat", parts);
}

}  // namespace graphmatch::onnx
