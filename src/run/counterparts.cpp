#include "run/counterparts.h"

#include <algorithm>
#include <numeric>

#include "base/log.h"
#include "base/string_map.h"
#include "compute/tensors.h"

namespace graphmatch {
namespace {

/// What the second model calls an input or an output of the first: the same, unless their signatures say otherwise.
class Namesakes {
 public:
  Namesakes(const Model& first, const Model& second) {
    for (const auto& [port, name] : first.info().portNames) {
      const auto theirs = second.info().portNames.find(port);
      if (theirs != second.info().portNames.end()) byPorts_.emplace(name, theirs->second);
    }
  }

  std::string_view of(std::string_view name) const {
    const auto found = byPorts_.find(name);
    return found == byPorts_.end() ? name : found->second;
  }

 private:
  ViewMap<std::string_view> byPorts_;
};

OutputKeys outputKeysOf(const Model& model) { return semanticsOf(model.graph()).traits().outputKeys; }

}  // namespace

RunOptions optionsForSecond(const ModelRun& run, const Model& first, const Model& second, RunOptions options) {
  const std::vector<const Value*> ours = userInputsOf(first.graph());
  const std::vector<const Value*> theirs = userInputsOf(second.graph());
  const Namesakes namesakes(first, second);
  const auto isShared = [&](const Value* input) {
    return std::ranges::count(theirs, namesakes.of(input->name()), &Value::name) > 0;
  };
  const bool goesByPosition = ours.size() == theirs.size() && !std::all_of(ours.begin(), ours.end(), isShared);
  options.inputs.clear();
  options.dims.clear();
  options.fillsInputs = true;
  for (const auto& [input, datum] : run.inputs()) {
    const size_t position = std::find(ours.begin(), ours.end(), input) - ours.begin();
    const bool hasTwinInPlace = goesByPosition && position < ours.size();
    const std::string_view name = hasTwinInPlace ? theirs[position]->name() : namesakes.of(input->name());
    if (goesByPosition || input->isWeight() || isShared(input))
      options.inputs.push_back({std::string(name), compute::tensorOf(datum.array)});
  }
  return options;
}

std::pair<std::vector<StateSlot>, std::vector<StateSlot>> commonState(const Model& first, const Model& second) {
  ViewMap<StateSlot> ofSecond;
  for (const StateSlot& slot : stateSlotsOf(second)) ofSecond.emplace(slot.name, slot);
  std::pair<std::vector<StateSlot>, std::vector<StateSlot>> common;
  for (const StateSlot& slot : stateSlotsOf(first)) {
    const auto other = ofSecond.find(slot.name);
    if (other == ofSecond.end() || !(slot.changes || other->second.changes)) continue;
    common.first.push_back(slot);
    common.second.push_back(other->second);
  }
  return common;
}

std::vector<size_t> twinsOfOutputs(const Model& first, const std::vector<NamedDatum>& expected, const Model& second,
                                   const std::vector<NamedDatum>& actual) {
  std::vector<size_t> inOrder(std::min(expected.size(), actual.size()));
  std::iota(inOrder.begin(), inOrder.end(), 0);
  const bool goesByNames =
      outputKeysOf(first) != OutputKeys::Positions && outputKeysOf(second) != OutputKeys::Positions;
  if (!goesByNames || expected.size() != actual.size()) return inOrder;

  const Namesakes namesakes(first, second);
  ViewMap<size_t> unpaired;
  for (size_t i = 0; i < actual.size(); ++i) unpaired.emplace(actual[i].name, i);
  std::vector<size_t> byName;
  for (const NamedDatum& output : expected) {
    const auto namesake = unpaired.extract(namesakes.of(output.name));
    if (!namesake) return inOrder;
    byName.push_back(namesake.mapped());
  }
  return byName;
}

bool bothOrderOutputs(const Model& first, const Model& second) {
  return outputKeysOf(first) != OutputKeys::Names && outputKeysOf(second) != OutputKeys::Names;
}

void warnIfCalledDifferently(const Model& first, const Model& second) {
  if (first.info().format != second.info().format || outputKeysOf(first) != OutputKeys::Positions) return;
  for (const auto& [subject, statement] : first.info().conventions) {
    const auto theirs = second.info().conventions.find(subject);
    if (theirs != second.info().conventions.end() && theirs->second != statement)
      warn(subject, " differs between the two, which this does not compare");
  }
  const std::vector<const Value*> ours = userInputsOf(first.graph());
  const std::vector<const Value*> theirs = userInputsOf(second.graph());
  if (std::ranges::is_permutation(ours, theirs, {}, &Value::name, &Value::name) &&
      !std::ranges::equal(ours, theirs, {}, &Value::name, &Value::name))
    warn("the second model takes the same inputs in another order; they are passed by name");
}

}  // namespace graphmatch
