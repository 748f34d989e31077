#include "frameworks/torch/dialect/stride_doubts.h"

#include <algorithm>

#include "frameworks/torch/dialect/geometry.h"
#include "frameworks/torch/dialect/types.h"

namespace graphmatch::aten {
namespace {

/// The values from whose strides those of `value` may follow.
std::vector<const Value*> strideSources(const Value& value, Operators& operators) {
  const Node& producer = *value.producer();
  std::vector<const Value*> sources;
  const auto add = [&](std::span<Value* const> values) {
    std::copy_if(values.begin(), values.end(), std::back_inserter(sources),
                 [](const Value* source) { return source->type().isTensor(); });
  };
  if (!producer.isCall()) {
    if (const Node* owner = producer.graph().owner(); owner && !value.isWeight()) add(owner->operands());
  } else if (!fixesStrides(producer, operators)) {
    add(producer.operands());
    for (const Graph* nested : producer.subgraphs()) add(nested->outputs());
  }
  return sources;
}

}  // namespace

/// Whether `type` is that of a number, or of a row-major tensor that no kernel would take for channels last.
bool StrideDoubts::isPlain(const Type& type, const Model& model) {
  if (!type.isTensor()) return true;
  const auto [entry, isNew] = plainTypes_.emplace(&type, false);
  if (isNew && type.shape) {
    const Geometry geometry = geometryOf(type, model.info().symbols);
    entry->second = isRowMajor(geometry) && suggestsChannelsLast(geometry) == false;
  }
  return entry->second;
}

bool StrideDoubts::kernelChoosesStrides(const Node& node, Operators& operators) {
  if (!node.isCall() || node.hasSubgraphs()) return false;
  const std::string_view name = atenName(node.op());
  if (name.empty() || name.find("scaled_dot_product") != std::string_view::npos) return true;
  const auto arePlain = [&](std::span<Value* const> values) {
    const auto isPlainValue = [&](const Value* value) { return isPlain(value->type(), operators.model()); };
    return std::all_of(values.begin(), values.end(), isPlainValue);
  };
  if (arePlain(node.operands()) && arePlain(node.results())) return false;
  return !determinesStrides(node, operators);
}

bool StrideDoubts::inDoubt(const Value& value, Operators& operators) {
  const auto isAnswered = [&](const Value* source) { return answers_.contains(source); };
  const auto isDoubtful = [&](const Value* source) { return answers_.at(source); };
  std::vector<const Value*> pending = {&value};
  while (!pending.empty()) {
    const Value* current = pending.back();
    if (isAnswered(current)) {
      pending.pop_back();
    } else if (!current->type().strides || kernelChoosesStrides(*current->producer(), operators)) {
      answers_[current] = true;
    } else {
      const std::vector<const Value*> sources = strideSources(*current, operators);
      std::remove_copy_if(sources.begin(), sources.end(), std::back_inserter(pending), isAnswered);
      const bool waitsForSources = pending.back() != current;
      if (waitsForSources) continue;
      const bool inherits = std::any_of(sources.begin(), sources.end(), isDoubtful);
      answers_[current] = inherits;
    }
  }
  return isDoubtful(&value);
}

}  // namespace graphmatch::aten
