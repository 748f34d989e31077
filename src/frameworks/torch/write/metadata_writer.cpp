#include "frameworks/torch/write/metadata_writer.h"

#include "base/text.h"
#include "codecs/json/object_editor.h"
#include "frameworks/torch/archive/schema.h"

namespace graphmatch::pt2 {
namespace {

std::string moduleStackOf(const Scope& scope) {
  const std::string key = scope.call.empty() ? cat("L__self__", scope.path) : std::string(scope.call);
  return cat(scope.parent ? moduleStackOf(*scope.parent) + ';' : "", key, ',', scope.path, ',', scope.className);
}

std::string jsonMember(std::string_view key, std::string_view json) { return cat(jsonString(key, true), ": ", json); }

/// The members that the library itself puts in `custom`.
std::vector<std::string> ownMembers(const Node& node, std::optional<size_t> body, const SymbolRepair& symbols) {
  std::vector<size_t> unknownStrides;
  std::vector<size_t> unknownOffsets;
  for (const Value* result : node.results()) {
    const Type& type = symbols.repaired(result) ? *symbols.repaired(result) : result->type();
    if (!type.isTensor()) continue;
    if (!type.strides) unknownStrides.push_back(result->index());
    if (!type.storageOffset.isKnown()) unknownOffsets.push_back(result->index());
  }
  std::vector<std::string> members;
  if (!node.rule().empty()) members.push_back(jsonMember(kRuleKey, jsonString(node.rule(), true)));
  if (body) members.push_back(jsonMember(kBodyKey, cat(*body)));
  if (!unknownStrides.empty())
    members.push_back(jsonMember(kUnknownStridesKey, cat('[', join(unknownStrides, ", "), ']')));
  if (!unknownOffsets.empty())
    members.push_back(jsonMember(kUnknownOffsetsKey, cat('[', join(unknownOffsets, ", "), ']')));
  return members;
}

/// The members of `custom` that are the user's.
std::vector<std::string> foreignMembers(Json custom) {
  std::vector<std::string> members;
  const std::string_view text = custom.isString() ? custom.text() : "";
  const JsonSource old(text.starts_with('{') ? text : "");
  for (const Json member : old.json()) {
    const std::string_view key = member.key();
    const bool isOwn = key == kRuleKey || key == kBodyKey || key == kUnknownStridesKey || key == kUnknownOffsetsKey;
    if (!isOwn) members.push_back(jsonMember(key, member.raw()));
  }
  if (!text.empty() && !old.json()) members.push_back(jsonMember("custom", text));
  return members;
}

}  // namespace

void writeMetadata(JsonWriter& json, const Node& node, std::optional<size_t> body, const Scope* root,
                   const SymbolRepair& symbols) {
  const Origin& origin = node.origin();
  const std::string_view old = origin.metadata.starts_with('{') ? origin.metadata : "";
  const std::vector<std::string> own = ownMembers(node, body, symbols);
  if (!old.empty() && own.empty() && old.find("graphmatch_") == std::string_view::npos) {
    json.raw(old);
    return;
  }
  const JsonSource source(old);
  JsonObjectEditor metadata(json, source.json());
  if (const Scope* scope = origin.scope ? origin.scope : root; scope && old.empty()) {
    metadata.field("nn_module_stack").value(moduleStackOf(*scope));
  }
  std::vector<std::string> custom = foreignMembers(source.json()["custom"]);
  custom.insert(custom.end(), own.begin(), own.end());
  metadata.omit("custom");
  if (!custom.empty()) metadata.field("custom").value(cat('{', join(custom, ", "), '}'));
  metadata.finish();
}

}  // namespace graphmatch::pt2
