#include "frameworks/caffe/dialect/blobs.h"

#include <algorithm>
#include <array>

#include "base/failure.h"
#include "base/word_list.h"
#include "frameworks/caffe/dialect/size_rules.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::caffe {
namespace {

constexpr std::array<BlobLayout, 5> kBlobLayouts = {{
    {"Convolution Deconvolution InnerProduct Embed", 1, true},
    {"BatchNorm", 3, std::nullopt},
    {"PReLU", 1, std::nullopt},
    {"Scale", 1, false, true},
    {"Bias", 1, std::nullopt, true},
}};

/// Reads a call whose input may have unknown sizes.
class BlobShapes {
 public:
  explicit BlobShapes(const typing::TypedCall& call) : call_(call), input_(call.operand(0).type().shape) {}

  std::optional<Shape> at(size_t position) const {
    const std::string_view op = call_.node().op();
    if (op == "BatchNorm") return Shape{position == 3 ? Dim(1) : channels()};
    if (op == "PReLU") return number("channel_shared") != 0 ? Shape() : Shape{channels()};
    if (op == "Scale" && position == 2 && call_.has(1)) return call_.operand(1).type().shape;
    if (op == "Scale" || op == "Bias") return ofFactor();
    if (position == 2) return Shape{number("num_output")};
    if (op == "Embed") return Shape{number("input_dim"), number("num_output")};
    return op == "InnerProduct" ? ofMatrix() : ofFilter();
  }

 private:
  int64_t number(std::string_view name) const { return oneOf(numbersOf(call_), name); }
  size_t axisOfInput() const { return axisOf(numbersOf(call_), input_.value().size()); }

  Dim channels() const {
    if (!input_) return {};
    return input_->size() < 2 ? Dim(1) : (*input_)[1];
  }

  std::optional<Shape> ofFactor() const {
    const int64_t count = number("num_axes");
    if (count < -1 || count > int64_t{limits::kRank}) fail("its num_axes is out of range");
    if (count == 0 || !input_) return count < 0 ? std::nullopt : std::optional(Shape(count));
    const auto first = input_->begin() + static_cast<ptrdiff_t>(axisOfInput());
    if (count > input_->end() - first) fail("its num_axes is out of range");
    return Shape(first, count < 0 ? input_->end() : first + count);
  }

  Shape ofMatrix() const {
    Size depth;
    if (input_) {
      depth = Size(1);
      for (size_t axis = axisOfInput(); axis < input_->size(); ++axis) depth = depth * Size::of((*input_)[axis]);
    }
    Shape shape = {number("num_output"), depth.toDim()};
    if (number("transpose") != 0) std::swap(shape[0], shape[1]);
    return shape;
  }

  std::optional<Shape> ofFilter() const {
    if (!input_) return std::nullopt;
    const size_t axis = axisOfInput();
    Shape shape = {number("num_output"), (*input_)[axis]};
    if (call_.node().op() == "Deconvolution") std::swap(shape[0], shape[1]);
    const int64_t groups = number("group");
    if (groups < 1 || shape[0].size() % groups != 0 || shape[1].size() % groups != 0)
      fail("its channels do not divide into ", groups, " groups");
    shape[1] = shape[1].isStatic() ? Dim(shape[1].size() / groups) : Dim();
    for (const int64_t size : kernelOf(numbersOf(call_), input_->size() - axis - 1)) shape.emplace_back(size);
    return shape;
  }

  const typing::TypedCall& call_;
  const std::optional<Shape>& input_;
};

}  // namespace

const BlobLayout* blobLayoutOf(std::string_view type) {
  const auto* found =
      std::ranges::find_if(kBlobLayouts, [&](const BlobLayout& row) { return isAmong(type, row.types); });
  return found == kBlobLayouts.end() ? nullptr : found;
}

std::optional<Shape> blobShapeOf(const Node& layer, const Signature& signature, size_t position) {
  const SizeContents none;
  const typing::TypedCall call(layer, signature, none);
  return BlobShapes(call).at(position);
}

void checkBlobShape(const Node& layer, const Signature& signature, size_t position, const Type& blob) {
  const std::optional<Shape> wanted = blobShapeOf(layer, signature, position);
  const auto mayAgree = [](const Dim& a, const Dim& b) { return !a.isStatic() || !b.isStatic() || a == b; };
  if (!wanted || !blob.shape || std::ranges::equal(*wanted, *blob.shape, mayAgree)) return;
  fail("its ", signature.parameters[position].name, " must be ", Type::tensor(DType::F32, wanted).toString(), ", not ",
       blob.toString());
}

}  // namespace graphmatch::caffe
