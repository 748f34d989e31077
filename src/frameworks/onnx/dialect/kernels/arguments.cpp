#include "frameworks/onnx/dialect/kernels/arguments.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "frameworks/onnx/dialect/dtype.h"

namespace graphmatch::compute::onnx {
namespace {

double takeFirst(std::vector<double>& parameters, double absent) {
  if (parameters.empty()) return absent;
  const double first = parameters.front();
  parameters.erase(parameters.begin());
  return first;
}

}  // namespace

DType dtypeOf(Call& call, Key key, DType absent) {
  const Term term = call.term(key);
  if (term.is(Term::Kind::Enum)) return dtypeNamed(term.text()).value_or(DType::Unknown);
  const int64_t code = call.integer(key, 0);
  return code == 0 ? absent : graphmatch::onnx::dtypeOfCode(code);
}

size_t axisOf(Call& call, const Array& x, int64_t absent) { return axisIn(call.integer("axis", absent), x.rank()); }

Axes axesOf(Call& call, const Array& x) {
  const Dims named = call.integers("axes");
  return named.empty() ? axesBetween(0, x.rank()) : axesIn(named, x.rank());
}

Window windowOf(Call& call, const Array& x, const Dims& kernel) {
  const Dims sizes = spatialDims(x);
  const std::string_view automatic = call.text("auto_pad", "NOTSET");
  const bool isSame = automatic == "SAME_UPPER" || automatic == "SAME_LOWER";
  if (!isSame && automatic != "NOTSET" && automatic != "VALID" && !automatic.empty())
    failUnknown(cat("the auto_pad ", quote(automatic)));
  Dims pads = call.integers("pads");
  if (pads.empty() || isSame || automatic == "VALID") pads.assign(2 * sizes.size(), 0);
  if (pads.size() != 2 * sizes.size() || kernel.size() != sizes.size())
    fail("the kernel ", spellDims(kernel), " with the pads ", spellDims(pads), " does not fit ", x.spell());
  Window window = windowOver(sizes, kernel, call.integers("strides"), call.integers("dilations"),
                             dimsBetween(pads, 0, sizes.size()), dimsBetween(pads, sizes.size(), pads.size()));
  const bool roundsUp = call.flag("ceil_mode");
  for (WindowAxis& axis : window) {
    if (isSame) {
      const int64_t lastStart = (divideUp(axis.size, axis.stride) - 1) * axis.stride;
      const int64_t total = std::max<int64_t>(lastStart + axis.span() - axis.size, 0);
      axis.padBefore = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
      axis.padAfter = total - axis.padBefore;
    }
    axis.countPlaces(roundsUp);
  }
  return window;
}

Array convolutionOf(Call& call, const Array& x, const Array& weight, const MaybeArray& bias) {
  const Dims kernel = call.has("kernel_shape") ? call.integers("kernel_shape") : spatialDims(weight);
  return scaleChannels(convolve(x, weight, windowOf(call, x, kernel), call.integer("group")), std::nullopt, bias);
}

Recurrence::Activation activationNamed(std::string_view name, std::vector<double>& alphas, std::vector<double>& betas) {
  const std::string word = absl::AsciiStrToLower(std::string(name));
  const Unary* plain = nullptr;
  if (word == "relu") plain = &kRelu;
  if (word == "tanh") plain = &kTanh;
  if (word == "sigmoid") plain = &kSigmoid;
  if (word == "softsign") plain = &kSoftsign;
  if (word == "softplus") plain = &kSoftplus;
  if (plain) return [plain](const Array& x) { return map(*plain, x); };
  if (word == "leakyrelu")
    return [alpha = takeFirst(alphas, 0.01)](const Array& x) { return leakyRelu(x, Array::ofReal(alpha)); };
  if (word == "elu") return [alpha = takeFirst(alphas, 1)](const Array& x) { return elu(x, alpha); };
  if (word != "hardsigmoid") failUnknown(cat("the activation ", quote(name)));
  return [alpha = takeFirst(alphas, 0.2), beta = takeFirst(betas, 0.5)](const Array& x) {
    return hardSigmoid(x, alpha, beta);
  };
}

}  // namespace graphmatch::compute::onnx
