#include "compute/recurrence.h"

#include "compute/budget.h"
#include "compute/elementwise.h"
#include "compute/product.h"
#include "compute/rounding.h"
#include "compute/views.h"

namespace graphmatch::compute {
namespace {

/// What `x` contributes to each gate, in the order of `Recurrence::gates`.
Arrays projected(const Recurrence& layer, const Array& x, const Array& weights, const MaybeArray& bias) {
  const Array all = scaleAndShift(matmul(x, swapAxes(weights, 0, 1)), std::nullopt, bias);
  const Arrays blocks = splitBySizes(all, 1, Dims(layer.gates.size(), layer.hiddenWeights.size(1)));
  Arrays ordered;
  for (const size_t block : layer.gates) ordered.push_back(blocks[block]);
  return ordered;
}

Arrays fromHidden(const Recurrence& layer, const Array& hidden) {
  return projected(layer, hidden, layer.hiddenWeights, layer.hiddenBias);
}

Recurrence::State stepGru(const Recurrence& layer, const Arrays& input, const Recurrence::State& state) {
  const Arrays own = fromHidden(layer, state.hidden);
  const Array update = layer.activations[0](input[0] + own[0]);
  const Array reset = layer.activations[0](input[1] + own[1]);
  const Array recalled = layer.resetsAfterProduct ? reset * own[2] : fromHidden(layer, reset * state.hidden)[2];
  const Array candidate = layer.activations[1](input[2] + recalled);
  return {candidate + update * (state.hidden - candidate), state.cell};
}

Recurrence::State stepLstm(const Recurrence& layer, const Arrays& input, const Recurrence::State& state) {
  const Arrays own = fromHidden(layer, state.hidden);
  const auto gate = [&](size_t index, const Array& cell) {
    const Array total = input[index] + own[index];
    if (!layer.peepholes) return layer.activations[0](total);
    const Array peephole = select(unflatten(*layer.peepholes, 0, {3, -1}), 0, static_cast<int64_t>(index));
    return layer.activations[0](total + peephole * cell);
  };
  const Array cell = gate(2, state.cell) * state.cell + gate(0, state.cell) * layer.activations[1](input[3] + own[3]);
  return {gate(1, cell) * layer.activations[2](cell), cell};
}

Recurrence::State step(const Recurrence& layer, const Array& x, const Recurrence::State& state) {
  const Arrays input = projected(layer, x, layer.inputWeights, layer.inputBias);
  if (layer.kind == Recurrence::Kind::Gru) return stepGru(layer, input, state);
  if (layer.kind == Recurrence::Kind::Lstm) return stepLstm(layer, input, state);
  return {layer.activations[0](input[0] + fromHidden(layer, state.hidden)[0]), state.cell};
}

}  // namespace

Array Recurrence::run(const Array& x, State& state, const MaybeArray& lengths) const {
  constexpr double kCallsPerStep = 10;
  requireRank(x, 3);
  const int64_t steps = x.dims[0];
  requireDims(state.hidden, {x.dims[1], hiddenWeights.size(1)});
  Budget::spendSteps(static_cast<double>(steps) * kCallsPerStep * kStepsPerCall);
  Array outputs = Array::zeros(DType::F64, joinDims({steps}, state.hidden.dims));
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t time = isReversed ? steps - 1 - i : i;
    const State next = step(*this, select(x, 0, time), state);
    const Array isActive =
        lengths ? unsqueeze(compare(*lengths, Relation::Greater, static_cast<double>(time)), 1) : Array::ofBool(true);
    assign(select(outputs, 0, time), fillWhere(next.hidden, logicalNot(isActive), 0));
    state = {where(isActive, next.hidden, state.hidden), where(isActive, next.cell, state.cell)};
  }
  return outputs;
}

}  // namespace graphmatch::compute
