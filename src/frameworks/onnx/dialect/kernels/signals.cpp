#include <cmath>
#include <numbers>

#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;

/// A sum of three cosines, whose signs alternate.
Array cosineWindow(Call& call, double constant, double first, double second) {
  const int64_t size = call.integer(0);
  const auto period = static_cast<double>(call.flag("periodic") ? size : addSizes(size, -1));
  const Array window = mapReals(wide(Array::iota(size)), [&](double index) {
    const double angle = kFullTurn * index / period;
    return constant - first * std::cos(angle) + second * std::cos(2 * angle);
  });
  return castTo(window, dtypeOf(call, "output_datatype"));
}

/// The first `bins` terms of the transform of `[..., samples, 1 or 2]`, whose last axis has the real and imaginary
/// part.
Array fourierTransform(const Array& signal, int64_t bins, bool isInverse) {
  const int64_t samples = signal.size(-2);
  const Arrays parts = unstack(wide(signal), signal.rank() - 1);
  if (parts.empty() || parts.size() > 2) fail("the last axis of ", signal.spell(), " is neither real nor complex");
  const Array turns =
      map(kFloorRemainder, unsqueeze(Array::iota(samples), 1) * Array::iota(bins), Array::ofInteger(samples));
  const Array angles = wide(turns) * ((isInverse ? kFullTurn : -kFullTurn) / static_cast<double>(samples));
  const Array cosines = map(kCos, angles);
  const Array sines = map(kSin, angles);
  Array real = matmul(parts[0], cosines);
  Array imaginary = matmul(parts[0], sines);
  if (parts.size() == 2) {
    real = real - matmul(parts[1], sines);
    imaginary = imaginary + matmul(parts[1], cosines);
  }
  return stack({real, imaginary}, -1) / (isInverse ? static_cast<double>(samples) : 1);
}

int64_t binsOf(Call& call, int64_t samples) { return call.flag("onesided") ? samples / 2 + 1 : samples; }

Datum dft(Call& call) {
  if (call.flag("inverse") && call.flag("onesided")) failUnknown("the inverse of a one-sided transform");
  const Array x = call.tensor(0);
  const int64_t axis = call.integer("axis", -2);
  const Array signal = moveAxis(x, axis, -2);
  const int64_t samples = call.integer("dft_length", signal.size(-2));
  Dims growth(x.rank());
  growth[x.rank() - 2] = addSizes(samples, -signal.size(-2));
  const Array fitted = pad(signal, Dims(x.rank()), growth, Padding::Constant, Array::ofInteger(0));
  return castTo(moveAxis(fourierTransform(fitted, binsOf(call, samples), call.flag("inverse")), -2, axis), x.dtype);
}

Datum shortTimeTransform(Call& call) {
  const Array x = call.tensor(0);
  requireRank(x, 3);
  const MaybeArray taper = call.optionalTensor("window");
  const int64_t samples = call.integer("frame_length", taper ? taper->count() : x.dims[1]);
  Window window = windowOver({x.dims[1]}, {samples}, {call.integer("frame_step")}, {}, {}, {});
  window[0].countPlaces();
  const Array frames = take(wide(x), 1, swapAxes(tapsOf(window).positions, 0, 1));
  const Array tapered = taper ? scaleAndShift(frames, unsqueeze(*taper, 1), std::nullopt) : frames;
  return castTo(fourierTransform(tapered, binsOf(call, samples), false), x.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kSignals[] = {
    {"HannWindow", [](Call& call) -> Datum { return cosineWindow(call, 0.5, 0.5, 0); }},
    {"HammingWindow", [](Call& call) -> Datum { return cosineWindow(call, 25.0 / 46, 21.0 / 46, 0); }},
    {"BlackmanWindow", [](Call& call) -> Datum { return cosineWindow(call, 0.42, 0.5, 0.08); }},
    {"DFT", dft},
    {"STFT", shortTimeTransform},
};

}  // namespace

KernelRows signalKernels() { return kSignals; }

}  // namespace graphmatch::compute::onnx
