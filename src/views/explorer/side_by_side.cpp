#include "views/explorer/side_by_side.h"

#include <algorithm>
#include <array>

#include "base/status.h"
#include "codecs/json/writer.h"
#include "ir/node_sets.h"

namespace graphmatch::explorer {
namespace {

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
  std::sort(nodes.begin(), nodes.end(), [&](const Node* a, const Node* b) {
    // Two models may each have a node with one id.
    return std::pair(a->id(), sides[0]->contains(a)) < std::pair(b->id(), sides[0]->contains(b));
  });
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

/// Replacements that share a node form one entry. So do those that share an id, since an id may be in only one.
std::vector<MappingEntry> mappingEntries(const std::vector<Replacement>& replacements, Sides sides) {
  const std::vector<const Node*> nodes = changedNodes(replacements, sides);
  NodeSets sets;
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
  absl::flat_hash_map<const Node*, size_t> entryOfSet;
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

SideBySide::SideBySide(const Model& before, const ViewOptions& options) {
  StringOutput out;
  status_ = DocumentWriter(before, options, out).write(nullptr, &beforeIds_);
  before_ = out.take();
}

absl::Status SideBySide::produceFiles(const Model& after, const ViewOptions& options, const FileAdder& add) const {
  GM_RETURN_IF_ERROR(add("before.json", [&](Output& out) {
    out.write(before_);
    return absl::OkStatus();
  }));
  BoxIds written;
  GM_RETURN_IF_ERROR(
      add("after.json", [&](Output& out) { return DocumentWriter(after, options, out).write(&beforeIds_, &written); }));

  // From here on, a twin goes by the node of the first model.
  const auto original = [&](const Node* node) { return twins_.contains(node) ? twins_.at(node) : node; };
  BoxIds afterIds;
  for (auto& [node, ids] : written) afterIds[original(node)] = std::move(ids);
  std::vector<Replacement> changes = changes_;
  for (Replacement& change : changes) std::ranges::transform(change, change.begin(), original);
  return add("mapping.json", [&](Output& out) {
    writeMapping(mappingEntries(changes, {&beforeIds_, &afterIds}), out);
    return absl::OkStatus();
  });
}

absl::Status SideBySide::addTo(OutputSet& outputs, const std::filesystem::path& folder, const Model& after,
                               const ViewOptions& options) const {
  GM_RETURN_IF_ERROR(status_);
  GM_RETURN_IF_ERROR(outputs.addFolder(folder));
  return produceFiles(after, options, [&](std::string_view name, const OutputSet::Producer& produce) {
    return outputs.add(folder / name, produce);
  });
}

}  // namespace graphmatch::explorer
