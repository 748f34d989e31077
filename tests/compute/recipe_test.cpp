// A large weight is computed in slices. Any chain of steps must give what the kernels give on the whole.
#include "compute/recipe.h"

#include <algorithm>

#include "compute/assembly.h"
#include "compute/functions.h"
#include "compute/indexing.h"
#include "compute/tensors.h"
#include "compute/views.h"
#include "support/seeds.h"
#include "support/testing.h"

namespace graphmatch::compute {
namespace {

/// The same numbers in both forms.
struct Twins {
  Tensor sliced;
  Array whole;
};

Twins randomWeight(Dice& dice, const Dims& dims) {
  std::vector<double> numbers(countOf(dims));
  for (double& number : numbers) number = static_cast<double>(dice.below(200)) - 100;
  return {must(Tensor::fromDoubles(DType::F32, {dims.begin(), dims.end()}, numbers)),
          reshape(Array::ofReals(numbers), dims)};
}

template <typename View>
Twins viewed(const Twins& x, const View& view) {
  return {viewTensor(x.sliced, view(Array::layout(x.whole.dims))), view(x.whole)};
}

Twins randomStep(Dice& dice, const Twins& x) {
  const size_t axis = dice.below(x.whole.rank());
  const int64_t size = x.whole.dims[axis];
  switch (dice.below(7)) {
    case 0: return viewed(x, [&](const Array& array) { return swapAxes(array, 0, static_cast<int64_t>(axis)); });
    case 1: return viewed(x, [&](const Array& array) { return slice(array, axis, {size - 1, size - size / 8, -1}); });
    case 2: {
      Dims dims = x.whole.dims;
      std::reverse(dims.begin(), dims.end());
      return viewed(x, [&](const Array& array) { return reshape(array, dims); });
    }
    case 3: {
      Dims positions(size);
      for (int64_t& position : positions) position = static_cast<int64_t>(dice.below(size));
      return {takeFromTensor(x.sliced, axis, positions), take(x.whole, axis, Array::ofIntegers(positions))};
    }
    case 4: {
      Dims dims = x.whole.dims;
      dims[axis] = 3;
      const Twins other = randomWeight(dice, dims);
      return {concatTensors({other.sliced, x.sliced}, static_cast<int64_t>(axis)),
              concat({other.whole, x.whole}, static_cast<int64_t>(axis))};
    }
    default: {
      const Twins extreme = {reduceTensor(x.sliced, {axis}, Reduction::Maximum, kMaximum),
                             reduce(Reduction::Maximum, x.whole, {axis})};
      const auto subtract = [](const Arrays& numbers) { return numbers[0] - numbers[1]; };
      return {mapTensors({x.sliced, extreme.sliced}, DType::F32, subtract), x.whole - extreme.whole};
    }
  }
}

TEST(Recipes, GiveTheNumbersOfTheWholeComputation) {
  constexpr uint32_t kSeedsPerCase = 100;  // Its cases are that much larger than those of other tests.
  for (uint32_t seed = 0; seed * kSeedsPerCase < seedCount(1200); ++seed) {
    Dice dice(seed);
    Twins x = randomWeight(dice, dice.oneIn(2) ? Dims{37, 9, 811} : Dims{2, 140'001});
    for (int step = 0; step < 4; ++step) x = randomStep(dice, x);
    const Tensor weight = settleTensor(x.sliced);
    ASSERT_EQ(Dims(weight.dims.begin(), weight.dims.end()), x.whole.dims) << "seed " << seed;
    ASSERT_TRUE(arrayOf(weight).reals() == x.whole.reals()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace graphmatch::compute
