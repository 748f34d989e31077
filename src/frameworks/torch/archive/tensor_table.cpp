#include "frameworks/torch/archive/tensor_table.h"

#include "base/log.h"
#include "frameworks/torch/archive/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

std::optional<std::vector<int64_t>> fixedSizes(const std::optional<Shape>& shape) {
  if (!shape) return std::nullopt;
  std::vector<int64_t> sizes;
  sizes.reserve(shape->size());
  for (const Dim& dim : *shape) {
    if (!dim.isStatic()) return std::nullopt;
    sizes.push_back(dim.size());
  }
  return sizes;
}

/// The view that `type` takes of `storage`, if that holds its data.
std::optional<Tensor> viewOf(const Type& type, const std::shared_ptr<const Storage>& storage) {
  std::optional<Tensor> tensor = datalessTensor(type);
  std::optional<std::vector<int64_t>> strides = fixedSizes(type.strides);
  if (!tensor || !strides || !type.layout.empty() || type.device == "meta" || bitsOf(type.dtype) == 0) return {};
  if (storage->size() == 0 && tensor->elementCount() != 0) return {};  // A fake tensor.
  tensor->strides = *std::move(strides);
  tensor->offset = type.storageOffset.size();
  tensor->storage = storage;
  return tensor;
}

}  // namespace

TensorTable::TensorTable(const Archive& archive, Table table, TypeReader& types, ReadTotals& totals) {
  const ZipEntry* entry = archive.find(archive.tablePath(table));
  if (!entry || entry->size == 0) return;
  if (archive.generation() == Generation::Raw) {
    config_ = readJson(*entry, totals);
    readRaw(archive, table, types);
  } else if (!entry->fits()) {
    warn(quote(entry->name),
         " is compressed and too large to open, so its tensors have no values; zip it uncompressed");
    skipped_ = true;
  } else {
    saved_ = std::make_unique<SavedObject>(*entry, totals);
    readPickled();
  }
  positions_.reserve(items_.size());
  for (size_t i = 0; i < items_.size(); ++i) positions_[items_[i].key] = i;
}

void TensorTable::readRaw(const Archive& archive, Table table, TypeReader& types) {
  ViewMap<std::shared_ptr<const Storage>> storages;
  for (const Json config : config_->root().required("config")) {
    Item& item = items_.emplace_back(Item{.key = config.key(), .config = config});
    const std::string_view blob = config.required("path_name").text();
    const ZipEntry* entry = archive.find(cat(Archive::folderOf(table), blob));
    if (!entry) failCorrupt("the data of ", quote(item.key), " is missing");
    if (!config["tensor_meta"] || (config["use_pickle"] && config["use_pickle"].boolean())) continue;
    std::shared_ptr<const Storage>& storage = storages[blob];
    if (!storage) storage = storageOf(*entry);
    item.tensor = viewOf(*types.readTensor(config["tensor_meta"]), storage);
    const absl::Status sane = item.tensor ? item.tensor->validate() : absl::OkStatus();
    if (!sane.ok()) failCorrupt(quote(item.key), ": ", messageOf(sane));
  }
}

void TensorTable::readPickled() {
  const std::vector<const PyObject*>& entries = saved_->root()->entries;
  // A pickle can repeat a tensor or a name in two bytes.
  if (entries.size() / 2 > limits::kPickledTensors) {
    failWith(overLimit("a pickle has more than ", limits::kPickledTensors, " tensors"));
  }
  for (size_t i = 0; i < entries.size(); i += 2) {
    checkPickledName(entries[i]->text);
    items_.push_back({.key = entries[i]->text, .tensor = saved_->tensorOf(entries[i + 1]), .object = entries[i + 1]});
  }
}

const TensorTable::Item* TensorTable::find(std::string_view key) const {
  const auto found = positions_.find(key);
  return found == positions_.end() ? nullptr : &items_[found->second];
}

std::optional<Tensor> datalessTensor(const Type& type) {
  std::optional<std::vector<int64_t>> dims = fixedSizes(type.shape);
  if (!dims) return std::nullopt;
  Tensor tensor{.dtype = type.dtype, .dims = *std::move(dims)};
  orFail(tensor.validate());
  return tensor;
}

}  // namespace graphmatch::pt2
