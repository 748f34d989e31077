#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

Recurrence::Activation activationOf(const Unary& function) {
  return [&function](const Array& x) { return map(function, x); };
}

/// `parameters` are the weights of the input and of the state, and then perhaps their biases.
Recurrence layerOf(const Call& call, std::span<const Datum> parameters) {
  const std::string_view name = nameOfCall(call);
  Recurrence layer{.inputWeights = wide(parameters[0].asArray()), .hiddenWeights = wide(parameters[1].asArray())};
  if (parameters.size() > 2 && !parameters[2].isNone()) layer.inputBias = wide(parameters[2].asArray());
  if (parameters.size() > 3 && !parameters[3].isNone()) layer.hiddenBias = wide(parameters[3].asArray());
  layer.activations = {activationOf(kSigmoid), activationOf(kTanh), activationOf(kTanh)};
  if (name.starts_with("lstm")) {
    layer.kind = Recurrence::Kind::Lstm;
    layer.gates = {0, 3, 1, 2};
  } else if (name.starts_with("gru")) {
    layer.kind = Recurrence::Kind::Gru;
    layer.gates = {1, 0, 2};
  } else {
    layer.activations = {activationOf(name.starts_with("rnn_relu") ? kRelu : kTanh)};
  }
  return layer;
}

/// The hidden state, and an LSTM's cell.
Recurrence::State initialState(Call& call) {
  const Arrays given = call.tensors("hx");
  if (given.empty()) fail("there is no initial state");
  return {wide(given.front()), wide(given.back())};
}

Datum oneStep(Call& call) {
  const Array x = call.tensor("input");
  const Data parameters = {call.datum("w_ih"), call.datum("w_hh"), call.datum("b_ih"), call.datum("b_hh")};
  Recurrence::State state = initialState(call);
  layerOf(call, parameters).run(unsqueeze(wide(x), 0), state, std::nullopt);
  return Datum::several({castTo(state.hidden, x.dtype), castTo(state.cell, x.dtype)});
}

Datum allSteps(Call& call) {
  const double rate = call.real("dropout");
  if (call.flag("train") && rate != 0) failUnknown("the draws of a dropout in training");
  const Array given = call.tensor("input");
  const Data parameters = call.data("params");
  const int64_t each = call.flag("has_biases") ? 4 : 2;
  const int64_t directions = call.flag("bidirectional") ? 2 : 1;
  const int64_t layers = call.integer("num_layers");
  if (std::ssize(parameters) != multiplySizes(layers, directions * each))
    failUnknown("a recurrent layer with projections");
  const auto batchSecond = [&](const Array& x) { return call.flag("batch_first") ? swapAxes(x, 0, 1) : x; };
  const Recurrence::State initial = initialState(call);
  Array x = batchSecond(wide(given));
  Arrays hiddens;
  Arrays cells;
  for (int64_t first = 0; first < layers * directions; first += directions) {
    Arrays outputs;
    for (int64_t index = first; index < first + directions; ++index) {
      Recurrence layer = layerOf(call, std::span(parameters).subspan(index * each, each));
      layer.isReversed = index > first;
      Recurrence::State state{select(initial.hidden, 0, index), select(initial.cell, 0, index)};
      outputs.push_back(layer.run(x, state, std::nullopt));
      hiddens.push_back(state.hidden);
      cells.push_back(state.cell);
    }
    x = concat(outputs, 2);
  }
  return Datum::several({castTo(batchSecond(x), given.dtype), castTo(stack(hiddens, 0), given.dtype),
                         castTo(stack(cells, 0), given.dtype)});
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kRecurrent[] = {
    {"lstm.input gru.input rnn_tanh.input rnn_relu.input", allSteps},
    {"lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell", oneStep},
};

}  // namespace

KernelRows recurrentKernels() { return kRecurrent; }

}  // namespace graphmatch::compute::aten
