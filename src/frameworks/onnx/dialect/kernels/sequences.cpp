// Sequences and optionals.
#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

Datum sequenceAt(Call& call) {
  const Datum sequence = call.datum(0);
  return sequence.asSequence()[indexIn(call.integer("position"), std::ssize(sequence.items))];
}

Datum sequenceInsert(Call& call) {
  Data items = call.datum(0).asSequence();
  const int64_t count = std::ssize(items);
  const int64_t position = call.integer("position", count);
  items.insert(items.begin() + (position == count ? count : indexIn(position, count)), call.tensor(1));
  return Datum::sequence(std::move(items));
}

Datum sequenceErase(Call& call) {
  Data items = call.datum(0).asSequence();
  items.erase(items.begin() + indexIn(call.integer("position", -1), std::ssize(items)));
  return Datum::sequence(std::move(items));
}

Datum splitToSequence(Call& call) {
  const Array x = call.tensor(0);
  const size_t axis = axisOf(call, x);
  const bool keepsAxis = call.flag("keepdims");
  if (!call.has("split")) return Datum::sequence(dataOf(keepsAxis ? splitInChunks(x, axis, 1) : unstack(x, axis)));
  const Array split = call.tensor("split");
  return Datum::sequence(
      dataOf(split.rank() == 0 ? splitInChunks(x, axis, split.integer()) : splitBySizes(x, axis, split.integers())));
}

Datum concatFromSequence(Call& call) {
  const Arrays parts = arraysOf(call.datum(0).asSequence());
  return call.flag("new_axis") ? stack(parts, call.integer("axis")) : concat(parts, call.integer("axis"));
}

Datum emptySequence(Call& call) {
  call.ignore("dtype");
  return Datum::sequence({});
}

Datum optional(Call& call) {
  call.ignore("type");
  return call.datum(0);
}

Datum elementOfOptional(Call& call) {
  if (!call.has(0)) fail("the optional is empty");
  return call.datum(0);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kSequences[] = {
    {"SequenceConstruct", [](Call& call) { return Datum::sequence(call.data(0)); }},
    {"SequenceEmpty", emptySequence},
    {"SequenceLength", [](Call& call) -> Datum { return Array::ofInteger(std::ssize(call.datum(0).asSequence())); }},
    {"SequenceAt", sequenceAt},
    {"SequenceInsert", sequenceInsert},
    {"SequenceErase", sequenceErase},
    {"SplitToSequence", splitToSequence},
    {"ConcatFromSequence", concatFromSequence},
    {"Optional", optional},
    {"OptionalHasElement", [](Call& call) -> Datum { return Array::ofBool(call.has(0)); }},
    {"OptionalGetElement", elementOfOptional},
};

}  // namespace

KernelRows sequenceKernels() { return kSequences; }

}  // namespace graphmatch::compute::onnx
