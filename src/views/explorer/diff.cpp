#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <system_error>

#include "base/status.h"
#include "codecs/json/writer.h"
#include "graphmatch/formats/view.h"
#include "views/explorer/document.h"

namespace graphmatch {
namespace {

using explorer::BoxIds;

/// Disjoint sets of the nodes whose ids are below a limit.
class NodeSets {
 public:
  explicit NodeSets(size_t limit) : parents_(limit) { std::iota(parents_.begin(), parents_.end(), 0); }

  uint32_t find(const Node* node) {
    uint32_t id = node->id();
    while (parents_[id] != id) {
      parents_[id] = parents_[parents_[id]];
      id = parents_[id];
    }
    return id;
  }

  void unite(const Node* a, const Node* b) { parents_[find(a)] = find(b); }

 private:
  std::vector<uint32_t> parents_;
};

using Replacement = std::vector<const Node*>;
using Sides = std::array<const BoxIds*, 2>;

/// The ids that belong together, before and after.
using MappingEntry = std::array<std::vector<std::string_view>, 2>;

std::span<const std::string> idsOf(const Node* node, const BoxIds& side) {
  const auto found = side.find(node);
  return found == side.end() ? std::span<const std::string>() : found->second;
}

/// The nodes that the viewer cannot pair by id, oldest first: those of `replacements`, and any that came, went or
/// changed its id besides.
std::vector<const Node*> changedNodes(const std::vector<Replacement>& replacements, Sides sides) {
  std::vector<const Node*> nodes;
  for (const Replacement& replacement : replacements) nodes.insert(nodes.end(), replacement.begin(), replacement.end());
  for (const BoxIds* side : sides) {
    for (const auto& entry : *side) {
      const std::span<const std::string> before = idsOf(entry.first, *sides[0]);
      const std::span<const std::string> after = idsOf(entry.first, *sides[1]);
      if (!std::equal(before.begin(), before.end(), after.begin(), after.end())) nodes.push_back(entry.first);
    }
  }
  std::sort(nodes.begin(), nodes.end(), [](const Node* a, const Node* b) { return a->id() < b->id(); });
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

/// Replacements that share a node form one entry. So do those that share an id, since an id may be in only one.
std::vector<MappingEntry> mappingEntries(const std::vector<Replacement>& replacements, Sides sides, size_t idLimit) {
  const std::vector<const Node*> nodes = changedNodes(replacements, sides);
  NodeSets sets(idLimit);
  for (const Replacement& replacement : replacements) {
    for (const Node* node : replacement) sets.unite(node, replacement.front());
  }
  ViewMap<const Node*> bearers;
  for (const Node* node : nodes) {
    for (const BoxIds* side : sides) {
      for (const std::string& id : idsOf(node, *side)) {
        const Node* firstBearer = bearers.emplace(id, node).first->second;
        sets.unite(node, firstBearer);
      }
    }
  }

  std::vector<MappingEntry> entries;
  absl::flat_hash_map<uint32_t, size_t> entryOfSet;
  std::array<ViewSet, 2> listed;
  for (const Node* node : nodes) {
    for (size_t side = 0; side < sides.size(); ++side) {
      for (const std::string& id : idsOf(node, *sides[side])) {
        const auto [entry, isNew] = entryOfSet.emplace(sets.find(node), entries.size());
        if (isNew) entries.emplace_back();
        const bool isNewId = listed[side].insert(id).second;
        if (isNewId) entries[entry->second][side].push_back(id);
      }
    }
  }
  return entries;
}

void writeMapping(const std::vector<MappingEntry>& entries, Output& out) {
  JsonWriter json(out, JsonStyle::pretty());
  json.beginObject().member("type", "sync_navigation").member("showDiffHighlights", true);
  json.key("mappingEntries").beginArray();
  for (const MappingEntry& entry : entries) {
    json.beginObject();
    for (size_t side = 0; side < entry.size(); ++side) {
      json.key(side == 0 ? "leftNodeIds" : "rightNodeIds").beginArray();
      for (const std::string_view id : entry[side]) json.value(id);
      json.endArray();
    }
    json.endObject();
  }
  json.endArray().endObject();
  out.write('\n');
}

}  // namespace

struct ExplorerDiff::State {
  const Model& model;
  ViewOptions options;
  absl::Status beforeStatus;
  std::string before;
  BoxIds beforeIds;
  std::vector<Replacement> replacements;
  std::vector<const Node*> added;

  /// Passes each file of the diff to `add`, which must produce it at once.
  absl::Status produceFiles(
      const std::function<absl::Status(std::string_view, const OutputSet::Producer&)>& add) const {
    GM_RETURN_IF_ERROR(add("before.json", [&](Output& out) {
      out.write(before);
      return absl::OkStatus();
    }));
    BoxIds afterIds;
    GM_RETURN_IF_ERROR(add("after.json", [&](Output& out) {
      ViewOptions highlighted = options;
      highlighted.highlights = {added};
      return explorer::DocumentWriter(model, highlighted, out).write(&beforeIds, &afterIds);
    }));
    return add("mapping.json", [&](Output& out) {
      writeMapping(mappingEntries(replacements, {&beforeIds, &afterIds}, model.nodeIdLimit()), out);
      return absl::OkStatus();
    });
  }
};

ExplorerDiff::ExplorerDiff(const Model& model, const ViewOptions& options)
    : state_(std::make_unique<State>(State{.model = model, .options = options})) {
  StringOutput out;
  state_->beforeStatus = explorer::DocumentWriter(model, options, out).write(nullptr, &state_->beforeIds);
  state_->before = out.take();
}

ExplorerDiff::~ExplorerDiff() = default;

void ExplorerDiff::record(std::span<const Node* const> removed, std::span<const Node* const> added) {
  Replacement& replacement = state_->replacements.emplace_back(removed.begin(), removed.end());
  replacement.insert(replacement.end(), added.begin(), added.end());
  state_->added.insert(state_->added.end(), added.begin(), added.end());
}

absl::StatusOr<std::vector<std::unique_ptr<OutputFile>>> ExplorerDiff::stage(
    const std::filesystem::path& folder) const {
  GM_RETURN_IF_ERROR(state_->beforeStatus);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return invalid(printable(folder.string()), ": cannot make the folder: ", error.message());
  std::vector<std::unique_ptr<OutputFile>> files;
  GM_RETURN_IF_ERROR(state_->produceFiles([&](std::string_view name, const OutputSet::Producer& produce) {
    GM_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file, OutputFile::create(folder / name));
    GM_RETURN_IF_ERROR(produce(*file));
    return files.emplace_back(std::move(file))->flush();
  }));
  return files;
}

absl::Status ExplorerDiff::addTo(OutputSet& outputs, const std::filesystem::path& folder) const {
  GM_RETURN_IF_ERROR(state_->beforeStatus);
  GM_RETURN_IF_ERROR(outputs.addFolder(folder));
  return state_->produceFiles(
      [&](std::string_view name, const OutputSet::Producer& produce) { return outputs.add(folder / name, produce); });
}

absl::Status ExplorerDiff::write(const std::filesystem::path& folder) const {
  OutputSet outputs;
  GM_RETURN_IF_ERROR(outputs.stage([&] { return addTo(outputs, folder); }));
  return outputs.commit();
}

}  // namespace graphmatch
