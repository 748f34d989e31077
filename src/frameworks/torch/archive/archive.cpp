#include "frameworks/torch/archive/archive.h"

#include <algorithm>

#include "codecs/zip/format.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/pt2.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

constexpr std::string_view kFlatGraph = "serialized_exported_program.json";
constexpr std::string_view kGraphFolder = "models/";
constexpr std::string_view kGraphExtension = ".json";
constexpr std::string_view kDefaultProgram = "model";
constexpr std::string_view kHowToExport = "torch.export.save(torch.export.export(model, args), path)";

bool isZip(std::string_view content) {
  return content.starts_with(zip::kLocalHeader) || content.starts_with(zip::kEnd);
}

bool isPickle(std::string_view content) {
  return content.size() > 1 && content[0] == '\x80' && content[1] >= 2 && content[1] <= 5;
}

[[noreturn]] void failAsCheckpoint() {
  fail("this is a torch.save checkpoint, which holds no graph; write a .pt2 with ", kHowToExport);
}

ZipReader openZip(const Bytes& file) {
  if (isPickle(file.view())) failAsCheckpoint();
  if (!isZip(file.view())) fail("this is not a .pt2 archive; write one with ", kHowToExport);
  return orFail(ZipReader::open(file));
}

/// The folder of an entry, with its slash.
std::string_view parentOf(std::string_view name) { return name.substr(0, name.rfind('/') + 1); }

bool isZipperLitter(const ZipEntry& entry) {
  constexpr std::string_view kAppleDouble("\0\5\26\7", 4);
  const std::string_view file = entry.name.substr(parentOf(entry.name).size());
  if (file.empty() || file == ".DS_Store" || entry.name.starts_with("__MACOSX/")) return true;
  return file.starts_with("._") && entry.prefix(kAppleDouble.size()).value_or(Bytes()).view().starts_with(kAppleDouble);
}

/// The root folder of the archive, if `name` is that of a graph.
std::optional<std::string_view> rootOfGraph(std::string_view name) {
  std::string_view folder = parentOf(name);
  if (name.substr(folder.size()) == kFlatGraph) return folder;
  if (!name.ends_with(kGraphExtension) || !folder.ends_with(kGraphFolder)) return std::nullopt;
  folder.remove_suffix(kGraphFolder.size());
  return folder.empty() || folder.ends_with('/') ? std::optional(folder) : std::nullopt;
}

class EntryStorage final : public Storage {
 public:
  explicit EntryStorage(ZipEntry entry) : entry_(std::move(entry)) {}
  uint64_t size() const override { return entry_.size; }
  absl::StatusOr<Bytes> read(uint64_t count) const override {
    return guarded([&] { return entry_.prefix(count); });
  }

 private:
  ZipEntry entry_;
};

}  // namespace

bool recognises(std::string_view content) { return isZip(content) || isPickle(content); }

Archive::Archive(const Bytes& file, std::string_view program) : zip_(openZip(file)), fileSize_(file.size()) {
  findPrograms();
  if (programs_.empty()) failAsOtherZip();
  choose(program);
  if (generation_ == Generation::Raw && find(pickledTablePath(Table::Weights))) generation_ = Generation::Pickled;
}

void Archive::findPrograms() {
  // A user's extra files may have any name, but lie deeper than the graphs.
  for (const ZipEntry* entry : entries()) {
    const std::optional<std::string_view> root = rootOfGraph(entry->name);
    if (!root || (!programs_.empty() && *root != root_ && root->size() >= root_.size())) continue;
    if (*root != root_) programs_.clear();
    root_ = *root;
    std::string_view file = entry->name.substr(parentOf(entry->name).size());
    generation_ = file == kFlatGraph ? Generation::Flat : Generation::Raw;
    file.remove_suffix(kGraphExtension.size());
    programs_.push_back(generation_ == Generation::Flat ? kDefaultProgram : file);
  }
  std::sort(programs_.begin(), programs_.end());
}

void Archive::choose(std::string_view program) {
  program_ = program;
  if (program.empty()) program_ = programs_.size() == 1 ? programs_.front() : kDefaultProgram;
  if (std::binary_search(programs_.begin(), programs_.end(), program_)) return;
  constexpr size_t kListed = 20;
  const std::string names = join(std::span(programs_).first(std::min(programs_.size(), kListed)), ", ", quote);
  if (program.empty()) fail("the archive holds several programs; pick one of ", names, " with --model");
  fail("the archive has no program ", quote(program), ", only ", names, didYouMean(program, programs_));
}

void Archive::failAsOtherZip() const {
  const auto has = [&](std::string_view part) {
    return std::any_of(zip_.entries().begin(), zip_.entries().end(),
                       [&](const ZipEntry& entry) { return entry.name.find(part) != std::string_view::npos; });
  };
  if (has("data/aotinductor/")) {
    fail("this is an AOTInductor package, which holds compiled code but no graph; write a .pt2 with ", kHowToExport);
  }
  if (has("constants.pkl")) {
    fail("this is a TorchScript file; write a .pt2 from the original module with ", kHowToExport);
  }
  if (has("data.pkl")) failAsCheckpoint();
  for (const ZipEntry* entry : entries()) {
    if (entry->name.ends_with(".pt2") || entry->name.ends_with(".onnx") || entry->name.ends_with(".tnnproto")) {
      fail("this zip archive is no model, but holds ", quote(entry->name), "; unpack it first");
    }
  }
  fail("this zip archive holds no exported program; write a .pt2 with ", kHowToExport);
}

std::string Archive::graphPath() const {
  return generation_ == Generation::Flat ? std::string(kFlatGraph) : cat(kGraphFolder, program_, kGraphExtension);
}

std::string Archive::samplesPath() const {
  return generation_ == Generation::Flat ? "serialized_example_inputs.pt" : cat("data/sample_inputs/", program_, ".pt");
}

std::string_view Archive::folderOf(Table table) {
  return table == Table::Weights ? "data/weights/" : "data/constants/";
}

std::string Archive::pickledTablePath(Table table) const {
  if (generation_ != Generation::Flat) return cat(folderOf(table), program_, ".pt");
  const std::string stem = table == Table::Weights ? "serialized_state_dict" : "serialized_constants";
  return find(stem + ".json") ? stem + ".json" : stem + ".pt";
}

std::string Archive::tablePath(Table table) const {
  if (generation_ != Generation::Raw) return pickledTablePath(table);
  return cat(folderOf(table), program_, table == Table::Weights ? "_weights_config.json" : "_constants_config.json");
}

std::string Archive::bodiesPath(std::string_view program) const {
  if (program.empty()) program = program_;
  return cat(generation_ == Generation::Flat ? "extra_files/" : "extra/", "graphmatch_ops",
             program == kDefaultProgram ? "" : cat('.', program), ".json");
}

std::vector<const ZipEntry*> Archive::entries() const {
  std::vector<const ZipEntry*> files;
  for (const ZipEntry& entry : zip_.entries()) {
    if (!isZipperLitter(entry)) files.push_back(&entry);
  }
  return files;
}

const ZipEntry* Archive::find(std::string_view path) const { return zip_.find(cat(root_, path)); }

std::string_view Archive::pathOf(const ZipEntry& entry) const {
  return entry.name.substr(entry.name.starts_with(root_) ? root_.size() : 0);
}

std::string Archive::entryName(std::string_view path) const {
  if (generation_ == Generation::Flat) return std::string(path);
  if (root_.empty()) return cat("archive/", path);
  return cat(root_.substr(parentOf(root_.substr(0, root_.size() - 1)).size()), path);
}

std::unique_ptr<JsonDocument> readJson(const ZipEntry& entry, ReadTotals& totals) {
  if (entry.deflated && entry.size > limits::kInflatedJsonBytes) {
    failWith(overLimit(quote(entry.name), " inflates to more than ", limits::kInflatedJsonBytes >> 20,
                       " MB; zip it uncompressed"));
  }
  Bytes text = orFail(entry.read());
  if (entry.deflated) {
    const auto precedesValue = [](char c) { return c == ',' || c == '[' || c == '{'; };
    totals.inflatedJsonValues += std::count_if(text.view().begin(), text.view().end(), precedesValue);
  }
  if (totals.inflatedJsonValues > limits::kInflatedJsonValues) {
    failWith(
        overLimit("the compressed JSON has more than ", limits::kInflatedJsonValues, " values; zip it uncompressed"));
  }
  return std::make_unique<JsonDocument>(std::move(text));
}

std::shared_ptr<const Storage> storageOf(const ZipEntry& entry) { return std::make_shared<EntryStorage>(entry); }

}  // namespace graphmatch::pt2
