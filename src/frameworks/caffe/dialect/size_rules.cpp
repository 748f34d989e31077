#include "frameworks/caffe/dialect/size_rules.h"

#include <array>

#include "base/failure.h"
#include "base/word_list.h"
#include "frameworks/caffe/dialect/schema.h"
#include "typing/size_rules.h"

namespace graphmatch::caffe {
namespace {

using compute::dimsBetween;
using typing::TypedCall;
using Results = std::vector<Sizes>;

Results resultOf(const Dims& dims) {
  compute::countOf(dims);  // Checks the sizes and their product.
  return {Sizes(dims.begin(), dims.end())};
}

Dims inputDims(const TypedCall& call) { return fixedDimsOf(call.operand(0)); }

Results convolutionSizes(const TypedCall& call) {
  const Dims input = inputDims(call);
  const size_t channels = axisOf(numbersOf(call), input.size());
  const Dims spatial = dimsBetween(input, channels + 1, input.size());
  const bool isTransposed = call.node().op() == "Deconvolution";
  Dims dims = dimsBetween(input, 0, channels);
  dims.push_back(oneOf(numbersOf(call), "num_output"));
  const auto windowOf = isTransposed ? deconvolutionWindow : convolutionWindow;
  for (const compute::WindowAxis& axis : windowOf(numbersOf(call), spatial))
    dims.push_back(isTransposed ? axis.size : axis.places);
  return resultOf(dims);
}

Results poolingSizes(const TypedCall& call) {
  const Dims input = inputDims(call);
  if (input.size() != 4) fail("its input must have 4 axes");
  const bool roundsUp = call.text("round_mode") == "CEIL";
  const compute::Window window = poolingWindow(numbersOf(call), dimsBetween(input, 2, 4), roundsUp);
  return resultOf({input[0], input[1], window[0].places, window[1].places});
}

Results innerProductSizes(const TypedCall& call) {
  const Dims input = inputDims(call);
  const Dims leading = dimsBetween(input, 0, axisOf(numbersOf(call), input.size()));
  return resultOf(compute::joinDims(leading, {oneOf(numbersOf(call), "num_output")}));
}

Results embeddingSizes(const TypedCall& call) {
  return resultOf(compute::joinDims(inputDims(call), {oneOf(numbersOf(call), "num_output")}));
}

Results scaledSizes(const TypedCall& call) {
  const Value* factor = call.term(1).asValue();
  if (factor && factor->type().shape) alignedDims(numbersOf(call), inputDims(call), fixedDimsOf(*factor));
  return {call.sizes(0)};
}

Results eltwiseSizes(const TypedCall& call) {
  const std::vector<const Value*> inputs = call.operands("inputs");
  if (inputs.size() < 2) fail("it needs two operands");
  const size_t coefficients = call.term("coeff").items().size();
  if (coefficients != 0 && coefficients != inputs.size()) fail("it needs one coeff for each operand");
  const Dims first = fixedDimsOf(*inputs[0]);
  for (const Value* input : inputs) {
    if (!input->type().shape || fixedDimsOf(*input) == first) continue;
    fail("it does not broadcast ", compute::spellDims(first), " with ", compute::spellDims(fixedDimsOf(*input)));
  }
  return resultOf(first);
}

Results concatSizes(const TypedCall& call) {
  const std::vector<const Value*> inputs = call.operands("inputs");
  if (inputs.empty()) fail("it needs an operand");
  Dims whole = fixedDimsOf(*inputs[0]);
  const size_t axis = axisOf(numbersOf(call), whole.size(), "concat_dim");
  whole[axis] = 0;
  for (const Value* input : inputs) {
    Dims part = fixedDimsOf(*input);
    if (part.size() != whole.size()) fail("its operands differ in rank");
    whole[axis] = compute::addSizes(whole[axis], part[axis]);
    part[axis] = whole[axis];
    if (part != whole) fail("its operands differ in other sizes than that of axis ", axis);
  }
  return resultOf(whole);
}

Results sizesOfSlices(const TypedCall& call) {
  Dims dims = inputDims(call);
  const size_t axis = axisOf(numbersOf(call), dims.size(), "slice_dim");
  Results parts;
  for (const int64_t size : sliceSizes(numbersOf(call), dims[axis], call.node().results().size())) {
    dims[axis] = size;
    parts.emplace_back(dims.begin(), dims.end());
  }
  return parts;
}

Results reshapeSizes(const TypedCall& call) { return resultOf(reshapedDims(numbersOf(call), inputDims(call))); }
Results flattenSizes(const TypedCall& call) { return resultOf(flattenedDims(numbersOf(call), inputDims(call))); }

Results cropSizes(const TypedCall& call) {
  Dims dims;
  for (const compute::Stretch& stretch : cropStretches(numbersOf(call), inputDims(call), fixedDimsOf(call.operand(1))))
    dims.push_back(stretch.count);
  return resultOf(dims);
}

Results tileSizes(const TypedCall& call) {
  Dims dims = inputDims(call);
  int64_t& size = dims[axisOf(numbersOf(call), dims.size())];
  size = compute::multiplySizes(size, oneOf(numbersOf(call), "tiles"));
  return resultOf(dims);
}

Results reductionSizes(const TypedCall& call) {
  const Dims input = inputDims(call);
  return resultOf(dimsBetween(input, 0, axisOf(numbersOf(call), input.size())));
}

Results argMaxSizes(const TypedCall& call) {
  Dims dims = inputDims(call);
  const int64_t count = oneOf(numbersOf(call), "top_k");
  if (call.has("axis")) {
    dims[axisOf(numbersOf(call), dims.size())] = count;
    return resultOf(dims);
  }
  if (dims.empty()) fail("its input has no axes");
  Dims rows = {dims[0], call.number("out_max_val") != 0 ? 2 : 1, count};
  rows.resize(std::max(dims.size(), rows.size()), 1);
  return resultOf(rows);
}

/// A second top has other sizes.
Results lossSizes(const TypedCall& call) {
  if (call.node().results().size() > 1) typing::failAsUnknown();
  return typing::scalar(call);
}

constexpr std::array<typing::RuleRow<typing::SizeRule>, 16> kSizeRules = {{
    {"BatchNorm LRN MVN PReLU Softmax Split", typing::likeOperand<0>},
    {"Convolution Deconvolution", convolutionSizes},
    {"Pooling", poolingSizes},
    {"InnerProduct", innerProductSizes},
    {"Embed", embeddingSizes},
    {"Scale Bias", scaledSizes},
    {"Eltwise", eltwiseSizes},
    {"Concat", concatSizes},
    {"Slice", sizesOfSlices},
    {"Reshape", reshapeSizes},
    {"Flatten", flattenSizes},
    {"Crop", cropSizes},
    {"Tile", tileSizes},
    {"Reduction", reductionSizes},
    {"ArgMax", argMaxSizes},
    {"Accuracy ContrastiveLoss EuclideanLoss HingeLoss InfogainLoss MultinomialLogisticLoss SigmoidCrossEntropyLoss "
     "SoftmaxWithLoss",
     lossSizes},
}};

}  // namespace

Dims fixedDimsOf(const Value& value) {
  Dims dims;
  for (const Size& size : TypedCall::sizesOf(value)) dims.push_back(typing::numberOf(size));
  compute::countOf(dims);  // Checks the sizes and their product.
  return dims;
}

typing::SizeRule sizeRuleFor(const Signature& signature) {
  if (signature.pointwise && stockLayer(signature.op)) return typing::likeOperand<0>;
  static const ViewMap<typing::SizeRule> rules = indexByWords<typing::SizeRule>(kSizeRules);
  return findOrNull(rules, signature.op);
}

}  // namespace graphmatch::caffe
