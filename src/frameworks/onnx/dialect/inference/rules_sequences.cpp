// Sequences of tensors, into which exporters turn the lists of a program.

#include <numeric>

#include "frameworks/onnx/dialect/inference/rules.h"
#include "frameworks/onnx/dialect/operands.h"

namespace graphmatch::onnx::inference {
namespace {

constexpr size_t kMostItems = 256;

Facts withoutContent(const Facts& tensor) { return {tensor.dtype, tensor.shape}; }

/// What is true of each tensor of `sequence`.
Facts anyItemOf(const Facts& sequence) {
  need(!sequence.items.empty());
  return std::accumulate(sequence.items.begin(), sequence.items.end(), sequence.items.front(), common);
}

void inferConstruct(const Call& call) {
  need(call.inputCount() <= kMostItems);
  std::vector<Facts> items;
  items.reserve(call.inputCount());
  for (size_t i = 0; i < call.inputCount(); ++i) items.push_back(withoutContent(call.in(i)));
  call.out().items = std::move(items);
}

void inferInsert(const Call& call) {
  Facts sequence = call.in(0);
  const std::vector<const Value*> operands = valuesPassed(call.node(), Passing::Positional);
  const bool startsEmpty = !operands.empty() && operands[0] && operands[0]->producer()->op() == "SequenceEmpty";
  need(startsEmpty || !sequence.items.empty());
  sequence.items.push_back(withoutContent(call.in(1)));
  if (call.has(2) || sequence.hasOpenLength || sequence.items.size() > kMostItems)
    sequence = {.items = {anyItemOf(sequence)}, .hasOpenLength = true};
  call.out() = std::move(sequence);
}

void inferErase(const Call& call) { call.out() = {.items = {anyItemOf(call.in(0))}, .hasOpenLength = true}; }

/// The sizes of the parts of `whole`, if their number is known.
std::optional<Sizes> partsOf(const Call& call, const Size& whole) {
  if (call.has(1) && !call.shape(1).empty()) return call.values(1);
  const Size step = call.has(1) ? call.number(1) : 1;
  const std::optional<int64_t> count = quotient(whole + step - 1, step).number();
  if (!count || *count == 0 || *count > static_cast<int64_t>(kMostItems)) return std::nullopt;
  Sizes parts(static_cast<size_t>(*count), step);
  parts.back() = whole - step * (*count - 1);
  return parts;
}

void inferSplitToSequence(const Call& call) {
  call.out() = {.items = {{call.in(0).dtype}}, .hasOpenLength = true};
  const Sizes& whole = call.shape(0);
  const size_t axis = axisIn(call.integer("axis", 0), whole.size());
  const bool dropsAxis = !call.has(1) && call.integer("keepdims", 1) == 0;
  const std::optional<Sizes> parts = partsOf(call, whole[axis]);
  call.out() = {.hasOpenLength = !parts};
  for (const Size& part : parts.value_or(Sizes{call.has(1) ? Size() : 1})) {
    Sizes shape = whole;
    shape[axis] = part;
    if (dropsAxis) shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis));
    call.out().items.push_back({call.in(0).dtype, std::move(shape)});
  }
}

void inferAt(const Call& call) {
  const Facts& sequence = call.in(0);
  const std::optional<int64_t> position = call.number(1).number();
  const bool isCertain = position && !sequence.hasOpenLength;
  call.out() = isCertain ? sequence.items[axisIn(*position, sequence.items.size())] : anyItemOf(sequence);
}

void inferLength(const Call& call) {
  call.out().shape = Sizes();
  const Facts& sequence = call.in(0);
  if (!sequence.items.empty() && !sequence.hasOpenLength) call.out().values = {std::ssize(sequence.items)};
}

void inferJoin(const Call& call) {
  const Facts& sequence = call.in(0);
  const Facts item = anyItemOf(sequence);
  call.out().dtype = item.dtype;
  Sizes shape = need(item.shape);
  const bool stacks = call.integer("new_axis", 0) != 0;
  const size_t axis = axisIn(call.integer("axis"), shape.size() + (stacks ? 1 : 0));
  Size total = sequence.hasOpenLength ? Size() : 0;
  for (const Facts& each : sequence.items) total = total + (stacks ? 1 : need(each.shape)[axis]);
  if (stacks) shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), Size());
  shape[axis] = total;
  call.out().shape = std::move(shape);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr RuleRow kSequenceRules[] = {
    {"ConcatFromSequence", inferJoin}, {"OptionalHasElement", [](const Call& call) { call.out().shape = Sizes(); }},
    {"SequenceAt", inferAt},           {"SequenceConstruct", inferConstruct},
    {"SequenceErase", inferErase},     {"SequenceInsert", inferInsert},
    {"SequenceLength", inferLength},   {"SplitToSequence", inferSplitToSequence},
};

}  // namespace

RuleRows sequenceRules() { return kSequenceRules; }

}  // namespace graphmatch::onnx::inference
