#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "codecs/json/document.h"
#include "codecs/zip/reader.h"
#include "frameworks/torch/archive/read_totals.h"
#include "graphmatch/ir/tensor.h"

namespace graphmatch::pt2 {

/// The generations of the format, which keep things in different places.
enum class Generation : uint8_t {
  Flat,     ///< Up to PyTorch 2.7: no folders, pickled weights.
  Pickled,  ///< 2.8: folders under a root, pickled weights.
  Raw,      ///< From 2.9: one entry per storage.
};

/// The two tables of tensors that a program has.
enum class Table : uint8_t { Weights, Constants };

/// A .pt2 with one of its programs chosen. Paths are relative to the archive's root folder.
class Archive {
 public:
  /// Fails, saying what the file is instead, unless it holds `program`. Empty picks `model`, or the only one.
  Archive(const Bytes& file, std::string_view program);

  Generation generation() const { return generation_; }
  const std::string& program() const { return program_; }
  const std::vector<std::string_view>& programs() const { return programs_; }
  uint64_t fileSize() const { return fileSize_; }

  std::string graphPath() const;
  std::string samplesPath() const;

  /// The pickle or the JSON that lists a table, and the folder of a Raw table's storages.
  std::string tablePath(Table table) const;
  static std::string_view folderOf(Table table);

  /// The extra file that holds the bodies of a program's merged operators; by default the chosen one's.
  std::string bodiesPath(std::string_view program = {}) const;

  /// The entries in order, without the folders and the desktop's files that zipping a folder adds.
  std::vector<const ZipEntry*> entries() const;
  const ZipEntry* find(std::string_view path) const;
  std::string_view pathOf(const ZipEntry& entry) const;

  /// The name under which PyTorch looks for `path`, even if the archive was zipped from another folder.
  std::string entryName(std::string_view path) const;

 private:
  void findPrograms();
  void choose(std::string_view program);
  std::string pickledTablePath(Table table) const;
  [[noreturn]] void failAsOtherZip() const;

  ZipReader zip_;
  uint64_t fileSize_;
  std::string_view root_;  // With its slash, or empty.
  Generation generation_ = Generation::Raw;
  std::vector<std::string_view> programs_;
  std::string program_;
};

/// Parses an entry.
std::unique_ptr<JsonDocument> readJson(const ZipEntry& entry, ReadTotals& totals);

/// A storage that reads from `entry` when asked.
std::shared_ptr<const Storage> storageOf(const ZipEntry& entry);

}  // namespace graphmatch::pt2
