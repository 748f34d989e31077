#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/string_map.h"
#include "frameworks/torch/archive/archive.h"
#include "frameworks/torch/archive/saved_object.h"
#include "frameworks/torch/read/type_reader.h"

namespace graphmatch::pt2 {

/// The weights or the constants of a program, raw or pickled, as the file lists them.
class TensorTable {
 public:
  struct Item {
    std::string_view key;
    std::optional<Tensor> tensor;      ///< Absent for a fake, meta or subclass tensor, and for an object.
    Json config;                       ///< Its description in a raw table.
    const PyObject* object = nullptr;  ///< Itself, in a pickled table.
  };

  TensorTable() = default;

  /// Reads the list, but no tensor's data.
  TensorTable(const Archive& archive, Table table, TypeReader& types, ReadTotals& totals);

  const std::vector<Item>& items() const { return items_; }
  const Item* find(std::string_view key) const;

  /// Whether the table was too large to open, so that it seems empty.
  bool skipped() const { return skipped_; }

  /// The document of a raw table, and that of a pickled one. Either may be missing.
  Json config() const { return config_ ? config_->root() : Json(); }
  const SavedObject* saved() const { return saved_.get(); }

 private:
  void readRaw(const Archive& archive, Table table, TypeReader& types);
  void readPickled();

  std::unique_ptr<JsonDocument> config_;
  std::unique_ptr<SavedObject> saved_;
  std::vector<Item> items_;
  ViewMap<size_t> positions_;
  bool skipped_ = false;
};

/// A tensor without data of a type whose sizes are all fixed; otherwise nothing.
std::optional<Tensor> datalessTensor(const Type& type);

}  // namespace graphmatch::pt2
