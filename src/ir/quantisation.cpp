#include "ir/quantisation.h"

#include <array>
#include <charconv>

#include "base/text.h"
#include "ir/spelling.h"

namespace graphmatch {
namespace {

bool holdSameBytes(const Tensor& a, const Tensor& b) {
  const absl::StatusOr<Bytes> left = a.packedBytes();
  const absl::StatusOr<Bytes> right = b.packedBytes();
  return left.ok() && right.ok() && left->view() == right->view();
}

/// The shortest text that rounds to the same f32.
std::string spellScale(double scale) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.data(), text.data() + text.size(), static_cast<float>(scale)).ptr;
  return {text.data(), end};
}

}  // namespace

bool areSame(const Quantisation& a, const Quantisation& b) {
  if (&a == &b) return true;
  if (!a.scheme.empty() || !b.scheme.empty()) return false;
  if (a.axis != b.axis && !a.isPerTensor()) return false;
  return holdSameBytes(a.scales, b.scales) && holdSameBytes(a.zeroPoints, b.zeroPoints);
}

std::string spell(const Quantisation& quantisation, int64_t mostShown) {
  if (!quantisation.scheme.empty()) return cat("scheme=", stringLiteral(quantisation.scheme));
  std::string axis = cat("axis=", quantisation.axis);
  if (quantisation.scales.elementCount() > mostShown && !quantisation.isPerTensor()) return axis;
  const absl::StatusOr<std::vector<double>> scales = quantisation.scales.toDoubles();
  const absl::StatusOr<std::vector<int64_t>> zeroPoints = quantisation.zeroPoints.toInts();
  if (!scales.ok() || !zeroPoints.ok()) return axis;
  const std::string scaleText = join(*scales, ", ", spellScale);
  const std::string zeroPointText = join(*zeroPoints, ", ");
  if (quantisation.isPerTensor()) return cat("scale=", scaleText, ", zero_point=", zeroPointText);
  return cat("scale=[", scaleText, "], zero_point=[", zeroPointText, "], ", axis);
}

}  // namespace graphmatch
