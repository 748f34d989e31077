#include "frameworks/torch/write/sample_writer.h"

#include <algorithm>

#include "frameworks/torch/write/program_writer.h"
#include "frameworks/torch/write/saved_object_writer.h"

namespace graphmatch::pt2 {
namespace {

/// The numbers of `dims` in the example run; -1 where the data decides.
std::vector<int64_t> hintsOf(const Shape& dims) {
  std::vector<int64_t> hints;
  for (const Dim& dim : dims) hints.push_back(dim.hint().value_or(-1));
  return hints;
}

/// The number of elements that a view reaches over; negative if its strides are unusable.
double extentOf(const std::vector<int64_t>& dims, const std::vector<int64_t>& strides) {
  double extent = strides.size() == dims.size() ? 1 : -1;
  for (size_t axis = 0; axis < dims.size() && extent > 0; ++axis) {
    const bool usable = strides[axis] >= 0 && dims[axis] > 0;
    extent = usable ? extent + static_cast<double>(dims[axis] - 1) * static_cast<double>(strides[axis]) : -1;
  }
  return extent;
}

/// The file's example of a tensor input if that still fits, else zeros with the recorded strides. Null if the data
/// decides a size.
const PyObject* exampleOf(const Value& input, std::string_view device, SavedObjectWriter& saved) {
  constexpr uint64_t kLargestMadeUp = uint64_t{256} << 20;
  const Type& type = input.type();
  if (!type.shape || !type.layout.empty()) return nullptr;
  const std::vector<int64_t> dims = hintsOf(*type.shape);
  const Tensor* own = input.stored().tensor;
  if (own && own->storage && own->dtype == type.dtype && own->dims == dims) return saved.tensor(*own, device);
  const std::vector<int64_t> strides = hintsOf(type.strides.value_or(Shape()));
  const double extent = extentOf(dims, strides);
  const bool strided = extent > 0 && extent <= kLargestMadeUp;
  Tensor zeros{.dtype = type.dtype, .dims = strided ? std::vector{static_cast<int64_t>(extent)} : dims};
  if (!zeros.validate().ok() || zeros.byteSize() > kLargestMadeUp) return nullptr;
  const uint64_t size = zeros.byteSize();
  zeros.storage = Storage::deferred(size, [size] { return Bytes(std::string(size, '\0')); });
  return strided ? saved.view(zeros, dims, strides, device) : saved.tensor(zeros, device);
}

/// The example of any input; null if none can be made.
const PyObject* sampleOf(const Value& input, const WritePlan& plan, SavedObjectWriter& saved) {
  PyHeap& heap = saved.heap();
  if (input.role() == Role::Literal) {
    const Term& literal = input.stored().literal;
    switch (literal.kind()) {
      case Term::Kind::None: return heap.none();
      case Term::Kind::Bool: return heap.boolean(literal.asBool());
      case Term::Kind::Int: return heap.integer(literal.asInt());
      case Term::Kind::Float: return heap.floating(literal.asFloat());
      case Term::Kind::String: return heap.string(literal.text());
      default: return nullptr;
    }
  }
  const Type& type = input.type();
  if (type.kind == Type::Kind::Int && type.scalar.hint()) return heap.integer(*type.scalar.hint());
  return exampleOf(input, plan.types.deviceOf(type), saved);
}

}  // namespace

void writeSamples(const WritePlan& plan, ArchiveWriter& archive) {
  const std::string path = plan.envelope.archive.samplesPath();
  const ZipEntry* old = plan.envelope.archive.find(path);
  if (!old || old->size == 0 || !(plan.interface.inputsChanged() || plan.interface.inputTypesChanged())) return;
  SavedObjectWriter saved(nullptr);
  std::vector<const PyObject*> samples;
  for (const Value* input : plan.interface.userInputs()) samples.push_back(sampleOf(*input, plan, saved));
  // PyTorch needs the entry, but takes an empty one.
  if (!takesFlatArguments(plan) || std::count(samples.begin(), samples.end(), nullptr) > 0) {
    return archive.put(path, Bytes());
  }
  PyHeap& heap = saved.heap();
  const PyObject* root = heap.tuple({heap.tuple(std::move(samples)), heap.make(PyObject::Kind::Dict)});
  archive.putStreamed(path, [&](Output& out) { saved.write(root, out); });
}

}  // namespace graphmatch::pt2
