#include "frameworks/torch/write/tensor_writer.h"

#include "codecs/json/object_editor.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/program_writer.h"
#include "frameworks/torch/write/saved_object_writer.h"
#include "ir/contents.h"

namespace graphmatch::pt2 {
namespace {

/// Whether `weight` is written as one element, since its type too says that it repeats one.
bool staysOneElement(const Value& weight) {
  const Tensor& content = *weight.stored().tensor;
  return repeatsOneElement(content) && weight.type().strides == Shape(content.dims.size(), 0);
}

/// What the storage of `weight` holds.
Tensor dataOf(const Value& weight) {
  Tensor data = *weight.stored().tensor;
  if (staysOneElement(weight)) data.dims.assign(data.dims.size(), 1);
  return data;
}

/// The type of a weight's data once that is packed.
Type packedTypeOf(const Value& weight) {
  Type type = weight.stored().tensor->type();
  if (staysOneElement(weight)) type.strides = weight.type().strides;
  type.device = weight.type().device;
  type.requiresGrad = weight.type().requiresGrad && isFloating(type.dtype);
  return type;
}

/// Removes the storages that only dropped entries referred to.
void removeUnusedBlobs(const WritePlan& plan, Table table, ArchiveWriter& archive) {
  const WeightPlan::Changes& changes = plan.weights.changes(table);
  const std::vector<TensorTable::Item>& items = plan.envelope.table(table).items();
  ViewSet kept;
  for (const TensorTable::Item& item : items) {
    if (!changes.dropped.contains(item.key)) kept.insert(item.config["path_name"].text());
  }
  for (const TensorTable::Item& item : items) {
    const std::string_view blob = item.config["path_name"].text();
    if (!kept.contains(blob)) archive.remove(cat(Archive::folderOf(table), blob));
  }
}

void writeRawTable(const WritePlan& plan, Table table, ArchiveWriter& archive) {
  const WeightPlan::Changes& changes = plan.weights.changes(table);
  const TensorTable& old = plan.envelope.table(table);
  const Archive& base = plan.envelope.archive;
  std::vector<std::string> blobs;
  size_t number = 0;
  for (const Value* weight : changes.added) {
    std::string blob;
    do {
      blob = cat(table == Table::Weights ? "weight_" : "tensor_", number++);
    } while (base.find(cat(Archive::folderOf(table), blob)));
    archive.putTensor(cat(Archive::folderOf(table), blob), dataOf(*weight));
    blobs.push_back(std::move(blob));
  }
  removeUnusedBlobs(plan, table, archive);

  archive.putJson(base.tablePath(table), [&](JsonWriter& json) {
    JsonObjectEditor document(json, old.config());
    document.field("config").beginObject();
    for (const TensorTable::Item& item : old.items()) {
      if (!changes.dropped.contains(item.key)) json.key(item.key).raw(item.config.raw());
    }
    for (size_t i = 0; i < blobs.size(); ++i) {
      const Value& weight = *changes.added[i];
      for (const std::string_view key : plan.weights.allKeysOf(&weight)) {
        json.key(key).beginObject().member("path_name", blobs[i]);
        json.member("is_param", weight.role() == Role::Parameter).member("use_pickle", false);
        plan.types.write(json.key("tensor_meta"), packedTypeOf(weight), weight.name());
        json.endObject();
      }
    }
    json.endObject();
    document.finish();
  });
}

void writePickledTable(const WritePlan& plan, Table table, ArchiveWriter& archive) {
  const WeightPlan::Changes& changes = plan.weights.changes(table);
  const SavedObject* old = plan.envelope.table(table).saved();
  SavedObjectWriter saved(old);
  PyObject root = old ? *old->root() : PyObject{.kind = PyObject::Kind::Dict};
  const std::vector<const PyObject*> entries = std::exchange(root.entries, {});
  for (size_t i = 0; i < entries.size(); i += 2) {
    if (!changes.dropped.contains(entries[i]->text))
      root.entries.insert(root.entries.end(), {entries[i], entries[i + 1]});
  }
  for (const Value* weight : changes.added) {
    const Type type = packedTypeOf(*weight);
    const Tensor& content = *weight->stored().tensor;
    const std::string device(plan.types.deviceOf(type));
    const PyObject* tensor = staysOneElement(*weight)
                                 ? saved.view(dataOf(*weight), content.dims, content.strides, device)
                                 : saved.tensor(content, device);
    if (weight->role() == Role::Parameter) tensor = saved.parameter(tensor, type.requiresGrad);
    for (const std::string_view key : plan.weights.allKeysOf(weight))
      root.entries.insert(root.entries.end(), {saved.heap().string(key), tensor});
  }
  archive.putStreamed(plan.envelope.archive.tablePath(table), [&](Output& out) { saved.write(&root, out); });
}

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

/// Null if there is none.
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

void writeTensorTable(const WritePlan& plan, Table table, ArchiveWriter& archive) {
  const bool changed = plan.weights.changes(table).any();
  const TensorTable& old = plan.envelope.table(table);
  if (changed && old.skipped()) fail("cannot change weights that are compressed and too large to open");
  if (!changed && !(plan.forceReencode && (old.config() || old.saved()))) return;
  if (plan.envelope.archive.generation() == Generation::Raw) {
    writeRawTable(plan, table, archive);
  } else {
    writePickledTable(plan, table, archive);
  }
}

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
