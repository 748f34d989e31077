#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>

#include "base/failure.h"
#include "compute/product.h"
#include "compute/reduction.h"
#include "compute/views.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::compute {
namespace {

constexpr std::string_view kEllipsis = "...";

/// An array with one label for each axis. The axes of an ellipsis have the labels 1, 2 and so on from the right, which
/// lie below all letters.
struct Labelled {
  Array array;
  std::string labels;

  bool has(char label) const { return labels.find(label) != std::string::npos; }
};

bool isLetter(char label) { return absl::ascii_isalpha(static_cast<unsigned char>(label)); }

/// `subscripts` with `count` labels in place of its ellipsis.
std::string withEllipsisSpelt(std::string_view subscripts, size_t count) {
  std::string labels(subscripts);
  const size_t dots = labels.find(kEllipsis);
  if (dots != std::string::npos) labels.erase(dots, kEllipsis.size());
  if (!std::all_of(labels.begin(), labels.end(), isLetter)) fail("cannot read the subscripts ", quote(subscripts));
  for (size_t i = 1; dots != std::string::npos && i <= count; ++i) labels.insert(dots, 1, static_cast<char>(i));
  return labels;
}

/// A label that is repeated takes the diagonal.
Labelled labelled(const Array& operand, std::string_view subscripts) {
  const size_t letters = std::count_if(subscripts.begin(), subscripts.end(), isLetter);
  Labelled x{accumulable(operand), withEllipsisSpelt(subscripts, operand.rank() - std::min(letters, operand.rank()))};
  if (x.labels.size() != operand.rank()) fail("the subscripts ", quote(subscripts), " do not fit ", operand.spell());
  for (const char label : std::string(x.labels)) {
    const size_t first = x.labels.find(label);
    const size_t second = x.labels.find(label, first + 1);
    if (second == std::string::npos) continue;
    if (x.array.dims[first] != x.array.dims[second]) fail("the label ", label, " has two sizes in ", operand.spell());
    x.array = diagonal(x.array, first, second, 0);
    x.labels.erase(second, 1).erase(first, 1).push_back(label);
  }
  return x;
}

/// The axes of `x` in the order of `labels`, with size 1 for a label that it lacks. Its other axes are summed.
Array arranged(const Labelled& x, std::string_view labels) {
  Axes order;
  Dims dims;
  for (const char label : labels) {
    if (x.has(label)) order.push_back(x.labels.find(label));
    dims.push_back(x.has(label) ? x.array.dims[order.back()] : 1);
  }
  const Axes summed = otherAxes(order, x.labels.size());
  order.insert(order.end(), summed.begin(), summed.end());
  return reshape(permute(summed.empty() ? x.array : sum(x.array, summed), order), dims);
}

/// The product of two operands, which keeps the labels that are `needed` later.
Labelled contract(const Labelled& a, const Labelled& b, std::string_view needed) {
  std::string batch;
  std::string rows;
  std::string inner;
  std::string columns;
  const auto isNeeded = [&](char label) { return needed.find(label) != std::string_view::npos; };
  for (const char label : a.labels) {
    if (b.has(label) && isNeeded(label)) {
      batch += label;
    } else if (b.has(label)) {
      inner += label;
    } else if (isNeeded(label)) {
      rows += label;
    }
  }
  for (const char label : b.labels) {
    if (!a.has(label) && isNeeded(label)) columns += label;
  }
  const Array left = arranged(a, batch + rows + inner);
  const Array right = arranged(b, batch + columns + inner);
  const size_t leftEnd = batch.size() + rows.size();
  const size_t rightEnd = batch.size() + columns.size();
  const Dims depth =
      broadcastDims(dimsBetween(left.dims, leftEnd, left.rank()), dimsBetween(right.dims, rightEnd, right.rank()));
  const auto asMatrices = [&](const Array& x, size_t end) {
    const Array full = broadcastTo(x, joinDims(dimsBetween(x.dims, 0, end), depth));
    return flatten(flatten(full, end, full.rank()), batch.size(), end);
  };
  const Array product = matmul(asMatrices(left, leftEnd), swapAxes(asMatrices(right, rightEnd), -1, -2));
  const Dims own =
      joinDims(dimsBetween(left.dims, batch.size(), leftEnd), dimsBetween(right.dims, batch.size(), rightEnd));
  return {reshape(product, joinDims(dimsBetween(product.dims, 0, batch.size()), own)), batch + rows + columns};
}

/// Without an arrow, the result has the ellipsis and then the letters that occur once, in order.
std::string impliedResult(std::string_view inputs) {
  std::string letters;
  for (const char label : inputs) {
    if (isLetter(label) && inputs.find(label) == inputs.rfind(label)) letters += label;
  }
  std::sort(letters.begin(), letters.end());
  return cat(kEllipsis, letters);
}

}  // namespace

Array einsum(std::string_view equation, const Arrays& operands) {
  static_assert(limits::kRank < 'A');
  std::string text(equation);
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  const std::string_view inputs = std::string_view(text).substr(0, arrow);
  const std::vector<std::string_view> subscripts = split(inputs, ',');
  if (subscripts.size() != operands.size())
    fail(quote(equation), " does not fit ", counted(operands.size(), "operand"));

  std::vector<Labelled> factors;
  std::string allLabels;
  size_t ellipsisRank = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    requireSameDtype(operands[0], operands[i]);
    const std::string& labels = factors.emplace_back(labelled(operands[i], subscripts[i])).labels;
    ellipsisRank =
        std::max<size_t>(ellipsisRank, std::ssize(labels) - std::count_if(labels.begin(), labels.end(), isLetter));
    allLabels += labels;
  }
  const std::string result =
      withEllipsisSpelt(arrow == std::string::npos ? impliedResult(inputs) : text.substr(arrow + 2), ellipsisRank);
  for (const char label : result) {
    if (allLabels.find(label) == std::string::npos || result.find(label) != result.rfind(label))
      fail("the result of ", quote(equation), " cannot have the label ", label, " there");
  }

  Labelled product = factors[0];
  allLabels.erase(0, product.labels.size());
  for (const Labelled& factor : std::span(factors).subspan(1)) {
    allLabels.erase(0, factor.labels.size());
    product = contract(product, factor, result + allLabels);
  }
  return arranged(product, result);
}

}  // namespace graphmatch::compute
