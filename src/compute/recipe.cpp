#include "compute/recipe.h"

#include <algorithm>

#include "base/failure.h"
#include "base/output/sinks.h"
#include "compute/assembly.h"
#include "compute/product.h"
#include "compute/recipe_storage.h"
#include "compute/rows.h"
#include "compute/tensors.h"
#include "compute/views.h"
#include "graphmatch/base/limits.h"
#include "ir/contents.h"
#include "ir/elements.h"

namespace graphmatch::compute {
namespace {

constexpr int64_t kLargestEagerTensor = 1 << 16;

// Every element of a reduction is dear, and it is usually read many times.
constexpr int64_t kLargestEagerReduction = 1 << 20;

// A recipe that uses a result twice doubles the work, so past this many steps the numbers are kept.
constexpr int kLongestRecipe = 200;

int depthOf(const Tensor& tensor) { return Recipe::of(tensor) ? Recipe::of(tensor)->depth() : 0; }

void requireComputable(const Tensor& source) {
  if (!source.storage && source.elementCount() > 0) fail("a weight of ", source.type().toString(), " has no data");
  if (!isStorable(source.dtype)) fail("cannot compute with a tensor of ", nameOf(source.dtype));
}

Tensor derive(DType dtype, Dims dims, const std::vector<Tensor>& sources, Recipe::Formula formula,
              int64_t largestEager = kLargestEagerTensor) {
  int steps = 1;
  int depth = 1;
  for (const Tensor& source : sources) {
    requireComputable(source);
    steps += Recipe::of(source) ? Recipe::of(source)->steps() : 0;
    depth = std::max(depth, depthOf(source) + 1);
  }
  Tensor tensor{.dtype = dtype, .dims = std::move(dims)};
  orFail(tensor.validate());
  if (!isStorable(dtype)) fail("cannot compute a tensor of ", nameOf(dtype));
  if (tensor.elementCount() > limits::kComputedElements)
    failWith(overLimit("a computed tensor has more than ", limits::kComputedElements, " elements"));
  tensor.storage = std::make_shared<Recipe>(tensor, steps, depth, std::move(formula));
  const bool staysLazy = tensor.elementCount() > largestEager && steps <= kLongestRecipe;
  return staysLazy ? tensor : exactTensor(exactArray(tensor), dtype);
}

/// The elements of `tensor` at those `positions` of `view`, a view of its layout.
Array readThrough(const Tensor& tensor, const Array& view, const Array& positions, ElementReader& reader) {
  return reader.read(tensor, offsetsIn(view, positions));
}

/// Folds each of the equally long rows of `numbers` into its cell of `totals`.
void foldRows(const Array& totals, const Array& numbers, const Binary& combine) {
  const Array rows = reshape(numbers, {totals.count(), -1});
  const Binary::OnCells apply = combine.onCellsOf(totals.dtype);
  forEachCell(broadcastTo(unsqueeze(totals, 1), rows.dims), rows,
              [&](Cell& total, const Cell& number) { total = apply(combine, total, number); });
}

DType exactDtypeOf(DType dtype) { return isFloating(dtype) ? DType::F64 : DType::I64; }

}  // namespace

Tensor exactTensor(const Array& array, DType dtype) {
  Tensor tensor{.dtype = dtype, .dims = array.dims};
  const auto lookUp = [numbers = packed(accumulable(array))](const Array& positions, ElementReader& /*reader*/) {
    Array found = Array::zeros(numbers.dtype, positions.dims);
    const Cell* cells = numbers.data();
    forEachCell(found, positions, [&](Cell& cell, const Cell& position) { cell = cells[position.integer]; });
    return found;
  };
  tensor.storage = std::make_shared<Recipe>(tensor, 0, 0, lookUp);
  return tensor;
}

Array exactArray(const Tensor& tensor) {
  if (!tensor.storage || bitsOf(tensor.dtype) == 0 || isComplex(tensor.dtype)) requireComputable(tensor);
  const Array numbers = Array::zeros(exactDtypeOf(tensor.dtype), {tensor.elementCount()});
  ElementReader reader;
  forEachSlice(numbers.count(), sliceLengthAt(depthOf(tensor)), [&](const Array& positions) {
    assign(slice(numbers, 0, {positions.data()->integer, positions.count()}), reader.read(tensor, positions));
  });
  return reshape(numbers, tensor.dims);
}

Tensor mapTensors(const std::vector<Tensor>& operands, DType dtype, std::function<Array(const Arrays&)> function) {
  Dims dims;
  for (const Tensor& operand : operands) dims = broadcastDims(dims, operand.dims);
  return derive(
      dtype, dims, operands, [=, function = std::move(function)](const Array& positions, ElementReader& reader) {
        Arrays numbers;
        for (const Tensor& operand : operands)
          numbers.push_back(readThrough(operand, broadcastTo(Array::layout(operand.dims), dims), positions, reader));
        return accumulable(function(numbers));
      });
}

Tensor viewTensor(const Tensor& tensor, const Array& view) {
  return derive(tensor.dtype, view.dims, {tensor}, [=](const Array& positions, ElementReader& reader) {
    return readThrough(tensor, view, positions, reader);
  });
}

Tensor takeFromTensor(const Tensor& tensor, size_t axis, const Dims& indices) {
  const int64_t size = tensor.dims[axis];
  const int64_t inner = rowMajorStrides(tensor.dims)[axis];
  Dims dims = tensor.dims;
  dims[axis] = std::ssize(indices);
  Dims picked;
  for (const int64_t index : indices) picked.push_back(indexIn(index, size));
  return derive(tensor.dtype, dims, {tensor}, [=](const Array& positions, ElementReader& reader) {
    const Array sources = copyOf(positions);
    forEachCell(sources, [&](Cell& position) {
      const int64_t row = position.integer / inner;
      const int64_t outer = row / std::ssize(picked);
      position.integer = (outer * size + picked[row % std::ssize(picked)]) * inner + position.integer % inner;
    });
    return reader.read(tensor, sources);
  });
}

Tensor concatTensors(const std::vector<Tensor>& parts, int64_t axis) {
  if (parts.empty()) fail("there is nothing to concatenate");
  const size_t along = axisIn(axis, parts[0].dims.size());
  Arrays layouts;
  Dims starts = {0};  // Of each part, within a row of the result.
  for (const Tensor& part : parts) layouts.push_back(layoutOf(part));
  const Dims dims = joinedDims(layouts, along);
  const int64_t inner = rowMajorStrides(dims)[along];
  for (const Tensor& part : parts) starts.push_back(starts.back() + part.dims[along] * inner);

  return derive(parts[0].dtype, dims, parts, [=](const Array& positions, ElementReader& reader) {
    std::vector<Dims> wanted(parts.size());
    std::vector<uint32_t> owners;
    forEachCell(positions, [&](const Cell& position) {
      const int64_t column = position.integer % starts.back();
      const size_t part = std::upper_bound(starts.begin(), starts.end(), column) - starts.begin() - 1;
      const int64_t row = position.integer / starts.back();
      wanted[part].push_back(row * (starts[part + 1] - starts[part]) + column - starts[part]);
      owners.push_back(part);
    });
    Arrays found;
    for (size_t i = 0; i < parts.size(); ++i)
      found.push_back(packed(reader.read(parts[i], Array::ofIntegers(std::exchange(wanted[i], {})))));
    Array joined = Array::zeros(found[0].dtype, positions.dims);
    auto owner = owners.begin();
    forEachCell(joined, [&](Cell& cell) {
      Array& rest = found[*owner++];
      cell = *rest.data();
      ++rest.offset;
    });
    return joined;
  });
}

Tensor reduceTensor(const Tensor& tensor, const Axes& axes, Reduction reduction, const Binary& combine) {
  Axes order = otherAxes(axes, tensor.dims.size());
  order.insert(order.end(), axes.begin(), axes.end());
  const Array lanes = permute(Array::layout(tensor.dims), order);
  const int64_t length = countAlong(Array::layout(tensor.dims), axes);
  const bool isExtreme = reduction == Reduction::Minimum || reduction == Reduction::Maximum;
  if (length == 0 && isExtreme) fail("an empty axis has no largest or smallest element");
  Dims dims = tensor.dims;
  for (const size_t axis : axes) dims[axis] = 1;

  const auto formula = [=](const Array& positions, ElementReader& reader) {
    Array totals = reduce(reduction, Array::zeros(exactDtypeOf(tensor.dtype), {positions.count(), 0}), {1});
    totals = squeeze(totals, {1});
    const int64_t room = sliceLengthAt(depthOf(tensor) + 2);
    const int64_t lanesAtOnce = std::max<int64_t>(room / std::max<int64_t>(length, 1), 1);
    for (int64_t first = 0; first < positions.count(); first += lanesAtOnce) {
      const Stretch some{first, std::min(lanesAtOnce, positions.count() - first)};
      const Array laneStarts = unsqueeze(slice(positions, 0, some), 1) * Array::ofInteger(length);
      forEachSlice(length, room, [&](const Array& along) {
        foldRows(slice(totals, 0, some), readThrough(tensor, lanes, reshape(laneStarts + along, {-1}), reader),
                 combine);
      });
    }
    return totals;
  };
  return derive(tensor.dtype, dims, {tensor}, formula, kLargestEagerReduction);
}

Tensor castTensor(const Tensor& tensor, DType dtype) {
  return mapTensors({tensor}, dtype, [dtype](const Arrays& numbers) { return fitted(numbers[0], dtype); });
}

Tensor settleTensor(const Tensor& tensor) {
  const bool isLarge = tensor.elementCount() > kLargestEagerTensor;
  const bool isLargeFill = isLarge && isStorable(tensor.dtype) && isExpanded(tensor);
  if (!Recipe::of(tensor) && !isLargeFill) return tensor;
  if (!isLarge) return tensorOf(fitted(exactArray(tensor), tensor.dtype));
  Tensor rounded = castTensor(tensor, tensor.dtype);
  if (!isFloating(tensor.dtype) || tensor.dtype == DType::F16) {
    NullOutput nowhere;
    orFail(Recipe::of(rounded)->writeTo(nowhere));
  }
  return rounded;
}

}  // namespace graphmatch::compute
