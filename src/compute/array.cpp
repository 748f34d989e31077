#include "compute/array.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/rehearsal.h"
#include "compute/rows.h"

namespace graphmatch::compute {

class Buffer {
 public:
  explicit Buffer(int64_t size) : reservation_(size * sizeof(Cell) + kOverhead), size_(size) {
    if (Rehearsal::withholdsCells(size)) return;
    // Unlike `new`, calloc leaves untouched pages out of memory.
    cells_.reset(static_cast<Cell*>(std::calloc(static_cast<size_t>(size) + 1, sizeof(Cell))));
    if (!cells_) failWith(overLimit("out of memory"));
  }

  int64_t size() const { return size_; }

  Cell* cells() const {
    if (!cells_) failUnknown("the elements of a large array in a rehearsal");
    return cells_.get();
  }

 private:
  // Roughly what an array takes besides its cells, so that very many small ones count too.
  static constexpr uint64_t kOverhead = 256;

  Reservation reservation_;
  int64_t size_;
  std::unique_ptr<Cell, decltype(&std::free)> cells_{nullptr, &std::free};
};

namespace {

void requireOneElement(const Array& array) {
  if (array.count() != 1) fail("expected one number, found ", array.spell());
}

double realOf(const Cell& cell, DType dtype) {
  if (isFloating(dtype)) return cell.real;
  if (dtype == DType::U64) return static_cast<double>(static_cast<uint64_t>(cell.integer));
  return static_cast<double>(cell.integer);
}

int64_t integerOf(const Cell& cell, DType dtype) {
  if (!isFloating(dtype)) return cell.integer;
  if (cell.real != std::trunc(cell.real) || std::abs(cell.real) >= 0x1p63)
    fail("expected an integer, found ", cell.real);
  return static_cast<int64_t>(cell.real);
}

template <typename Number>
std::vector<Number> listOf(const Array& array, Number (*convert)(const Cell&, DType)) {
  const Reservation room(array.count() * sizeof(Number));
  std::vector<Number> numbers;
  numbers.reserve(array.count());
  forEachCell(array, [&](const Cell& cell) { numbers.push_back(convert(cell, array.dtype)); });
  return numbers;
}

}  // namespace

Array::Array() = default;
Array::Array(const Array& other) = default;
Array::Array(Array&& other) noexcept = default;
Array& Array::operator=(const Array& other) = default;
Array& Array::operator=(Array&& other) noexcept = default;
Array::~Array() = default;

Array Array::layout(Dims dims) {
  countOf(dims);
  Array array;
  array.strides = rowMajorStrides(dims);
  array.dims = std::move(dims);
  return array;
}

Array Array::zeros(DType dtype, Dims dims) {
  if (dtype != DType::Bool && !isInteger(dtype) && !isFloating(dtype)) failUnknown(cat("the dtype ", nameOf(dtype)));
  Array array = layout(std::move(dims));
  array.dtype = dtype;
  array.buffer = std::make_shared<Buffer>(array.count());
  // A kernel may loop over the other axes of an empty array.
  double extent = 1;
  for (const int64_t size : array.dims) extent *= static_cast<double>(std::max<int64_t>(size, 1));
  Budget::spendElements(extent);
  return array;
}

Array Array::ofReal(double number) {
  Array array = zeros(DType::F64, {});
  array.data()->real = number;
  return array;
}

Array Array::ofInteger(int64_t number) {
  Array array = zeros(DType::I64, {});
  array.data()->integer = number;
  return array;
}

Array Array::ofBool(bool flag) {
  Array array = ofInteger(flag ? 1 : 0);
  array.dtype = DType::Bool;
  return array;
}

Array Array::ofIntegers(std::span<const int64_t> numbers) {
  Array array = zeros(DType::I64, {std::ssize(numbers)});
  std::transform(numbers.begin(), numbers.end(), array.data(), [](int64_t number) { return Cell{.integer = number}; });
  return array;
}

Array Array::ofReals(std::span<const double> numbers) {
  Array array = zeros(DType::F64, {std::ssize(numbers)});
  std::transform(numbers.begin(), numbers.end(), array.data(), [](double number) { return Cell{.real = number}; });
  return array;
}

Array Array::iota(int64_t count) {
  Array array = zeros(DType::I64, {count});
  Cell* cells = array.data();
  for (int64_t i = 0; i < count; ++i) cells[i].integer = i;
  return array;
}

bool Array::isRowMajor() const {
  if (count() == 0) return true;
  int64_t expected = 1;
  for (size_t axis = rank(); axis-- > 0;) {
    if (dims[axis] != 1 && strides[axis] != expected) return false;
    expected *= dims[axis];
  }
  return true;
}

// The offset of an empty view may lie anywhere.
Cell* Array::data() const {
  const int64_t start = std::clamp<int64_t>(offset, 0, capacity());
  return buffer->cells() + start;
}

int64_t Array::capacity() const {
  if (!buffer) failUnknown("the elements of a mere layout");
  return buffer->size();
}

std::vector<double> Array::reals() const { return listOf(*this, realOf); }
std::vector<int64_t> Array::integers() const { return listOf(*this, integerOf); }

double Array::real() const {
  requireOneElement(*this);
  return realOf(*data(), dtype);
}

int64_t Array::integer() const {
  requireOneElement(*this);
  return integerOf(*data(), dtype);
}

std::string Array::spell() const { return cat(nameOf(dtype), spellDims(dims)); }

void failUnknown(std::string_view what) {
  failWith(absl::UnimplementedError(cat("the evaluator does not know ", what)));
}

void requireRank(const Array& array, size_t least, size_t most) {
  if (array.rank() >= least && array.rank() <= most) return;
  const size_t nearest = std::clamp(array.rank(), least, most);
  std::string_view bound = nearest == least ? "at least " : "at most ";
  if (least == most) bound = "";
  fail("expected ", bound, counted(nearest, "axis", "axes"), ", found ", array.spell());
}

void requireDims(const Array& array, const Dims& dims) {
  if (array.dims != dims) fail("expected the sizes ", spellDims(dims), ", found ", array.spell());
}

void requireSameDtype(const Array& a, const Array& b) {
  if (a.dtype != b.dtype) fail("the operands ", a.spell(), " and ", b.spell(), " differ in dtype");
}

void requireReal(const Array& array) {
  if (!array.isReal()) failUnknown(cat("this operator for ", nameOf(array.dtype)));
}

void requireInteger(const Array& array) {
  if (!isInteger(array.dtype)) fail("expected integers, found ", array.spell());
}

}  // namespace graphmatch::compute
