#include "views/explorer/preview.h"

#include <algorithm>
#include <cmath>

#include "base/status.h"

namespace graphmatch::explorer {
namespace {

// A few bytes of a file can describe any number of empty lists, or of repeats of one element.
constexpr int64_t kMostEmptyLists = 1 << 10;
constexpr int64_t kMostRepeatedElements = 1 << 22;

void appendReal(std::string& out, double number) {
  if (std::isnan(number)) return append(out, "NaN");
  if (std::isinf(number)) return append(out, number < 0 ? "-Infinity" : "Infinity");
  append(out, number);
}

/// Appends lists nested as `dims` say. `appendNext` appends each element in turn.
template <typename AppendNext>
void appendNested(std::string& out, std::span<const int64_t> dims, const AppendNext& appendNext) {
  if (dims.empty()) return appendNext();
  out += '[';
  for (int64_t i = 0; i < dims[0]; ++i) {
    if (i > 0) out += ", ";
    appendNested(out, dims.subspan(1), appendNext);
  }
  out += ']';
}

/// The shape in which to show `count` elements of `tensor`.
std::vector<int64_t> shownDims(const Tensor& tensor, int64_t count) {
  if (count < tensor.elementCount()) return {count};
  if (count > 0) return tensor.dims;
  int64_t lists = 1;
  for (size_t axis = 0; tensor.dims[axis] != 0; ++axis) lists *= tensor.dims[axis];
  return lists <= kMostEmptyLists ? tensor.dims : std::vector<int64_t>{0};
}

absl::StatusOr<std::string> integerPreview(const Tensor& tensor, int64_t count) {
  GM_ASSIGN_OR_RETURN(const std::vector<int64_t> numbers, tensor.toInts(count));
  std::string text;
  auto next = numbers.begin();
  appendNested(text, shownDims(tensor, count), [&] {
    const int64_t number = *next++;
    if (tensor.dtype == DType::Bool) return append(text, number != 0 ? "true" : "false");
    if (tensor.dtype == DType::U64) return append(text, static_cast<uint64_t>(number));
    append(text, number);
  });
  return text;
}

/// A complex element is the list of its two parts.
absl::StatusOr<std::string> floatingPreview(const Tensor& tensor, int64_t count) {
  GM_ASSIGN_OR_RETURN(const std::vector<double> numbers, tensor.toDoubles(count));
  std::vector<int64_t> dims = shownDims(tensor, count);
  if (isComplex(tensor.dtype)) dims.push_back(2);
  std::string text;
  auto next = numbers.begin();
  appendNested(text, dims, [&] { appendReal(text, *next++); });
  return text;
}

}  // namespace

absl::StatusOr<std::string> previewOf(const Tensor& tensor, int64_t limit) {
  const int64_t total = tensor.elementCount();
  const int bits = bitsOf(tensor.dtype);
  if (bits == 0 || (!tensor.storage && total > 0)) return "";
  if (limit == 0) return cat('[', join(tensor.dims, ", "), "] tensor");

  int64_t count = limit < 0 ? total : std::min(limit, total);
  if (count > kMostRepeatedElements && tensor.byteSize() > tensor.storage->size()) count = kMostRepeatedElements;
  const bool integral = isInteger(tensor.dtype) || tensor.dtype == DType::Bool;
  return integral ? integerPreview(tensor, count) : floatingPreview(tensor, count);
}

}  // namespace graphmatch::explorer
