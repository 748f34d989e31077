// Fourier transforms, and the windows and filters for them. A complex number is a last axis of two.

#include "frameworks/onnx/dialect/inference/rules.h"

namespace graphmatch::onnx::inference {
namespace {

/// The spectrum of a real signal is symmetric, so only this many frequencies are kept.
Size halfSpectrum(const Size& length) { return quotient(length, 2) + 1; }

void inferTransform(const Call& call) {
  constexpr int64_t kOpsetWithAxisInput = 20;
  Sizes shape = call.shape(0);
  call.out().shape = Sizes(shape.size());
  const bool isOneSided = call.integer("onesided", 0) != 0;
  const bool givesRealSignal = isOneSided && call.integer("inverse", 0) != 0;
  const int64_t defaultAxis = call.opset() >= kOpsetWithAxisInput ? -2 : 1;
  const int64_t axis = call.has(2) ? numberOf(call.number(2)) : call.integer("axis", defaultAxis);
  Size& length = shape[axisIn(axis, shape.size())];
  if (givesRealSignal) length = (length - 1) * 2;
  if (call.has(1)) length = call.number(1);
  if (isOneSided && !givesRealSignal) length = halfSpectrum(length);
  shape.back() = givesRealSignal ? 1 : 2;
  call.out().shape = std::move(shape);
}

void inferShortTimeTransform(const Call& call) {
  call.out().shape = {Size(), Size(), Size(), 2};
  const Sizes& signal = call.shape(0);
  need(signal.size() >= 2);
  const Size frame = call.has(3) ? call.number(3) : productOf(call.shape(2));
  const Size frames = quotient(signal[1] - frame, call.number(1)) + 1;
  call.out().shape = {signal[0], frames, call.integer("onesided", 1) != 0 ? halfSpectrum(frame) : frame, 2};
}

void inferWindow(const Call& call) { call.out() = {call.dtype("output_datatype", DType::F32), Sizes{call.number(0)}}; }

void inferMelWeights(const Call& call) {
  call.out() = {call.dtype("output_datatype", DType::F32), Sizes{halfSpectrum(call.number(1)), call.number(0)}};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr RuleRow kSignalRules[] = {
    {"BlackmanWindow HammingWindow HannWindow", inferWindow},
    {"DFT", inferTransform},
    {"MelWeightMatrix", inferMelWeights},
    {"STFT", inferShortTimeTransform},
};

}  // namespace

RuleRows signalRules() { return kSignalRules; }

}  // namespace graphmatch::onnx::inference
