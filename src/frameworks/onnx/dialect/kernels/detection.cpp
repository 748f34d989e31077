#include <algorithm>
#include <cmath>

#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

struct Interval {
  double low;
  double high;

  double length() const { return std::max(high - low, 0.0); }
  Interval within(const Interval& other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
};

struct Box {
  Interval across;
  Interval down;

  double area() const { return across.length() * down.length(); }
};

std::vector<Box> boxesOf(const Array& rows, bool isCentred) {
  const auto interval = [&](double a, double b) {
    return isCentred ? Interval{a - b / 2, a + b / 2} : Interval{std::min(a, b), std::max(a, b)};
  };
  const std::vector<double> numbers = rows.reals();
  std::vector<Box> boxes;
  for (size_t i = 0; i < numbers.size(); i += 4)
    boxes.push_back({interval(numbers[i], numbers[i + 2]), interval(numbers[i + 1], numbers[i + 3])});
  return boxes;
}

/// In single precision, as the threshold that it is compared with.
float overlapOf(const Box& a, const Box& b) {
  const double common = Box{a.across.within(b.across), a.down.within(b.down)}.area();
  return common == 0 ? 0 : static_cast<float>(common / (a.area() + b.area() - common));
}

Datum nonMaxSuppression(Call& call) {
  const Array allBoxes = call.tensor("boxes");
  const Array allScores = call.tensor("scores");
  requireRank(allScores, 3);
  requireDims(allBoxes, {allScores.dims[0], allScores.dims[2], 4});
  const int64_t most = call.integer("max_output_boxes_per_class", 0);
  const double highestOverlap = call.real("iou_threshold", 0);
  const double lowestScore = call.real("score_threshold", -kInfinity);
  const bool isCentred = call.flag("center_point_box");
  Dims selected;
  for (int64_t item = 0; item < allScores.dims[0] && allScores.count() > 0; ++item) {
    const std::vector<Box> boxes = boxesOf(select(allBoxes, 0, item), isCentred);
    for (int64_t label = 0; label < allScores.dims[1]; ++label) {
      const Array scores = select(select(allScores, 0, item), 0, label);
      const std::vector<double> scoreOf = scores.reals();
      std::vector<Box> kept;
      for (const int64_t candidate : argsort(scores, 0, true).integers()) {
        if (std::ssize(kept) >= most || scoreOf[candidate] <= lowestScore) break;
        Budget::spendElements(static_cast<double>(kept.size()));
        const auto hides = [&](const Box& box) { return overlapOf(box, boxes[candidate]) > highestOverlap; };
        if (std::any_of(kept.begin(), kept.end(), hides)) continue;
        kept.push_back(boxes[candidate]);
        selected.insert(selected.end(), {item, label, candidate});
      }
    }
  }
  return reshape(Array::ofIntegers(selected), {std::ssize(selected) / 3, 3});
}

/// The mean of `samples` points in each of `bins` equal parts of `region`, along one axis.
Array averageBins(const Array& x, size_t axis, const Interval& region, int64_t bins, int64_t samples) {
  const double binLength = (region.high - region.low) / static_cast<double>(bins);
  const int64_t count = samples > 0 ? samples : sizeFromReal(std::ceil(static_cast<float>(binLength)));
  const int64_t size = x.dims[axis];
  return resample(x, axis, bins, [&](int64_t bin) {
    const Reservation room(multiplySizes(std::max<int64_t>(count, 0), 2 * sizeof(Share)));
    Shares shares;
    for (int64_t i = 0; i < count; ++i) {
      const double inBin = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
      const double position = region.low + (static_cast<double>(bin) + inBin) * binLength;
      if (position < -1 || position > static_cast<double>(size)) continue;
      for (const Share& share : Interpolation().within(position, size))
        shares.push_back({share.index, share.weight / static_cast<double>(count)});
    }
    return shares;
  });
}

Datum roiAlign(Call& call) {
  if (call.text("mode") != "avg") failUnknown(cat("the mode ", quote(call.text("mode"))));
  const Array x = call.tensor(0);
  const Dims items = call.integers("batch_indices");
  requireRank(x, 4);
  requireDims(call.tensor("rois"), {std::ssize(items), 4});
  const bool isCentred = choose<bool>(call, "coordinate_transformation_mode",
                                      {{"", false}, {"output_half_pixel", false}, {"half_pixel", true}});
  const std::vector<double> corners =
      (wide(call.tensor("rois")) * call.real("spatial_scale") - (isCentred ? 0.5 : 0)).reals();
  const auto regionAt = [&](size_t first) {
    return Interval{corners[first], isCentred ? corners[first + 2] : std::max(corners[first + 2], corners[first] + 1)};
  };
  const int64_t samples = call.integer("sampling_ratio");
  const Array y = Array::zeros(
      DType::F64, {std::ssize(items), x.dims[1], call.integer("output_height"), call.integer("output_width")});
  const Array rowsFirst = packedInOrder(wide(x), {0, 2, 3, 1});
  for (size_t i = 0; i < items.size(); ++i) {
    const Array image = moveAxis(select(rowsFirst, 0, items[i]), 0, 2);
    const Array rows = averageBins(image, 0, regionAt(4 * i + 1), y.dims[2], samples);
    assign(select(y, 0, static_cast<int64_t>(i)),
           moveAxis(averageBins(rows, 1, regionAt(4 * i), y.dims[3], samples), 2, 0));
  }
  return castTo(y, x.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kDetection[] = {
    {"NonMaxSuppression", nonMaxSuppression},
    {"RoiAlign", roiAlign},
};

}  // namespace

KernelRows detectionKernels() { return kDetection; }

}  // namespace graphmatch::compute::onnx
