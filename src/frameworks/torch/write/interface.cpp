#include "frameworks/torch/write/interface.h"

#include <algorithm>

namespace graphmatch::pt2 {
namespace {

bool isUserInput(const Value* input) { return input->role() == Role::Input || input->role() == Role::Literal; }

std::vector<Term> userOutputsAmong(std::span<const Argument> outputs) {
  std::vector<Term> terms;
  for (const Argument& output : outputs) {
    if (isUserOutput(output)) terms.push_back(output.term);
  }
  return terms;
}

bool isNarrowing(const Type& old, const Type& type) {
  if (type.dtype != old.dtype || !old.shape || !type.shape) return type.dtype == old.dtype && type.shape == old.shape;
  const auto mayBecome = [](const Dim& before, const Dim& after) { return before == after || before.isSymbolic(); };
  return std::equal(old.shape->begin(), old.shape->end(), type.shape->begin(), type.shape->end(), mayBecome);
}

}  // namespace

Interface::Interface(const Graph& graph, const Pt2Envelope& envelope) : model_(graph.model()), inputs_(graph.inputs()) {
  for (const InputRecord& record : envelope.inputs) records_[inputOf(record)] = &record;
  orderInputs();
  compareInputs(envelope);
  compareOutputs(graph, envelope);
}

const InputRecord* Interface::recordOf(const Value* input) const {
  const auto found = records_.find(input);
  return found == records_.end() ? nullptr : found->second;
}

void Interface::orderInputs() {
  if (std::all_of(inputs_.begin(), inputs_.end(), [&](const Value* input) { return recordOf(input); })) return;
  const auto rank = [&](const Value* input) {
    switch (input->role()) {
      case Role::Token: return 0;
      case Role::Parameter: return 1;
      case Role::Buffer: return recordOf(input) && recordOf(input)->table == Table::Constants ? 3 : 2;
      case Role::Constant:
      case Role::Object: return 4;
      default: return 5;
    }
  };
  std::stable_sort(inputs_.begin(), inputs_.end(), [&](const Value* a, const Value* b) { return rank(a) < rank(b); });
}

void Interface::compareInputs(const Pt2Envelope& envelope) {
  std::copy_if(inputs_.begin(), inputs_.end(), std::back_inserter(userInputs_), isUserInput);
  std::vector<const Value*> before;
  for (const InputRecord& record : envelope.inputs) {
    const Value* input = inputOf(record);
    if (!isUserInput(input)) continue;
    before.push_back(input);
    const Type& type = input->type();
    inputTypesChanged_ |= type.dtype != record.type->dtype || type.shape != record.type->shape;
    inputTypesOnlyNarrowed_ &= isNarrowing(*record.type, type);
  }
  inputsChanged_ = before != userInputs_;
}

void Interface::compareOutputs(const Graph& graph, const Pt2Envelope& envelope) {
  const std::vector<Term> now = userOutputsAmong(graph.returnNode()->arguments());
  const std::vector<OutputRecord>& before = envelope.userOutputs;
  userOutputCount_ = now.size();
  // A slot keeps its wire tag when a rewrite puts an equivalent value in it, but not when the outputs are set anew.
  const auto isSame = [](const Term& output, const OutputRecord& record) {
    return output.wire() != 0 || OutputRecord(output) == record;
  };
  outputsChanged_ = !std::equal(now.begin(), now.end(), before.begin(), before.end(), isSame);
}

}  // namespace graphmatch::pt2
