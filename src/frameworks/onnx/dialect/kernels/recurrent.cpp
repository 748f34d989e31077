#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

using Kind = Recurrence::Kind;

std::vector<std::string_view> defaultActivations(Kind kind) {
  if (kind == Kind::Plain) return {"Tanh"};
  if (kind == Kind::Gru) return {"Sigmoid", "Tanh"};
  return {"Sigmoid", "Tanh", "Tanh"};
}

/// The activations of the first direction, followed by those of the second.
std::vector<Recurrence::Activation> activationsOf(Call& call, Kind kind, int64_t directions) {
  const std::vector<std::string_view> defaults = defaultActivations(kind);
  const std::span<const Term> named = call.term("activations").items();
  const size_t count = defaults.size() * directions;
  if (!named.empty() && named.size() < count) fail("expected ", counted(count, "activation"), ", found ", named.size());
  std::vector<double> alphas = call.reals("activation_alpha");
  std::vector<double> betas = call.reals("activation_beta");
  const double limit = call.real("clip", kInfinity);
  std::vector<Recurrence::Activation> activations;
  for (size_t i = 0; i < count; ++i) {
    const size_t role = i % defaults.size();
    const Recurrence::Activation plain =
        activationNamed(named.empty() ? defaults[role] : named[i].text(), alphas, betas);
    // An LSTM's cell is not clipped.
    const double bound = role == 2 ? kInfinity : limit;
    activations.emplace_back([=](const Array& x) { return plain(clamp(x, -bound, bound)); });
  }
  return activations;
}

size_t gateCountOf(Kind kind) {
  if (kind == Kind::Plain) return 1;
  return kind == Kind::Gru ? 3 : 4;
}

Recurrence layerOf(Call& call, Kind kind, int64_t direction) {
  const auto own = [&](const char* name) { return select(wide(call.tensor(name)), 0, direction); };
  Recurrence layer{.kind = kind,
                   .gates = axesBetween(0, gateCountOf(kind)),
                   .inputWeights = own("W"),
                   .hiddenWeights = own("R"),
                   .resetsAfterProduct = call.flag("linear_before_reset"),
                   .isReversed = direction == 1 || call.text("direction") == "reverse"};
  if (call.has("B")) {
    const Arrays biases = unstack(unflatten(own("B"), 0, {2, -1}), 0);
    layer.inputBias = biases[0];
    layer.hiddenBias = biases[1];
  }
  if (call.has("P")) layer.peepholes = own("P");
  return layer;
}

template <Kind Layer>
Datum recurrent(Call& call) {
  call.ignore("hidden_size output_sequence");
  const bool isBatchFirst = call.flag("layout");
  const auto batchSecond = [&](const Array& x) { return isBatchFirst ? swapAxes(x, 0, 1) : x; };
  const DType dtype = call.tensor("X").dtype;
  const Array x = batchSecond(wide(call.tensor("X")));
  // The first opset of GRU misspells its default.
  const auto directions =
      choose<int64_t>(call, "direction", {{"forward", 1}, {"foward", 1}, {"reverse", 1}, {"bidirectional", 2}});
  const auto initial = [&](const char* name, int64_t direction) {
    if (call.has(name)) return select(batchSecond(wide(call.tensor(name))), 0, direction);
    return Array::zeros(DType::F64, {x.size(1), call.tensor("R").size(2)});
  };
  const std::vector<Recurrence::Activation> activations = activationsOf(call, Layer, directions);
  const int64_t each = std::ssize(activations) / directions;
  Arrays outputs;
  Arrays hiddens;
  Arrays cells;
  for (int64_t direction = 0; direction < directions; ++direction) {
    Recurrence layer = layerOf(call, Layer, direction);
    layer.activations.assign(activations.begin() + direction * each, activations.begin() + (direction + 1) * each);
    Recurrence::State state{initial("initial_h", direction), initial("initial_c", direction)};
    outputs.push_back(layer.run(x, state, call.optionalTensor("sequence_lens")));
    hiddens.push_back(state.hidden);
    cells.push_back(state.cell);
  }
  const Array y = stack(outputs, 1);
  return Datum::several({castTo(isBatchFirst ? moveAxis(y, 2, 0) : y, dtype),
                         castTo(batchSecond(stack(hiddens, 0)), dtype), castTo(batchSecond(stack(cells, 0)), dtype)});
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kRecurrent[] = {
    {"RNN", recurrent<Kind::Plain>},
    {"GRU", recurrent<Kind::Gru>},
    {"LSTM", recurrent<Kind::Lstm>},
};

}  // namespace

KernelRows recurrentKernels() { return kRecurrent; }

}  // namespace graphmatch::compute::onnx
