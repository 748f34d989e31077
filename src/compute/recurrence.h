#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "compute/layers.h"

namespace graphmatch::compute {

/// One direction of a recurrent layer. All its floats are f64.
struct Recurrence {
  enum class Kind : uint8_t { Plain, Gru, Lstm };
  using Activation = std::function<Array(const Array&)>;

  struct State {
    Array hidden;  ///< `[batch, width]`.
    Array cell;    ///< The same, for an LSTM.
  };

  Kind kind = Kind::Plain;

  /// Which block of rows of the weights belongs to each gate: update, reset and candidate for a GRU; input, output,
  /// forget and candidate for an LSTM.
  std::vector<size_t> gates = {0};

  /// That of the gates, that of the candidate, and that of an LSTM's cell. A plain layer has only the first.
  std::vector<Activation> activations;

  Array inputWeights;   ///< `[gates * width, features]`.
  Array hiddenWeights;  ///< `[gates * width, width]`.
  MaybeArray inputBias;
  MaybeArray hiddenBias;
  MaybeArray peepholes;  ///< `[3 * width]`, for the input, output and forget gates.

  bool resetsAfterProduct = true;  ///< Otherwise a GRU resets its state before the candidate's product.
  bool isReversed = false;

  /// Takes `state` through `x`, `[steps, batch, features]`, and returns the hidden state after each step. An item
  /// takes only as many steps as `lengths` says, and gives zeros at the others.
  Array run(const Array& x, State& state, const MaybeArray& lengths) const;
};

}  // namespace graphmatch::compute
