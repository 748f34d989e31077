#include "frameworks/torch/write/table_writer.h"

#include <utility>

#include "codecs/json/object_editor.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/saved_object_writer.h"
#include "ir/contents.h"

namespace graphmatch::pt2 {
namespace {

/// Whether only one element of `weight` is written: it repeats that element, and its type has all strides 0.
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

}  // namespace graphmatch::pt2
