#include "formats/pt2/metadata_writer.h"

#include "base/text.h"
#include "formats/pt2/reencoded.h"
#include "formats/pt2/schema.h"

namespace graphmatch::pt2 {
namespace {

std::string moduleStackOf(const Scope& scope) {
  const std::string key = scope.call.empty() ? cat("L__self__", scope.path) : std::string(scope.call);
  return cat(scope.parent ? moduleStackOf(*scope.parent) + ';' : "", key, ',', scope.path, ',', scope.className);
}

/// The members of `custom`: the user's, then ours.
std::vector<std::string> customMembers(Json custom, std::string_view rule, std::optional<size_t> body) {
  std::vector<std::string> members;
  const auto add = [&](std::string_view key, const auto& json) {
    members.push_back(cat(jsonString(key, true), ": ", json));
  };
  const std::string_view text = custom.isString() ? custom.text() : "";
  const Source old(text.starts_with('{') ? text : "");
  for (const Json member : old.json()) {
    if (!member.hasKey(kRuleKey) && !member.hasKey(kBodyKey)) add(member.key(), member.raw());
  }
  if (!text.empty() && !old.json()) add("custom", text);
  if (!rule.empty()) add(kRuleKey, jsonString(rule, true));
  if (body) add(kBodyKey, *body);
  return members;
}

}  // namespace

void writeMetadata(JsonWriter& json, const Node& node, std::optional<size_t> body, const Scope* root) {
  const Origin& origin = node.origin();
  const std::string_view old = origin.metadata.starts_with('{') ? origin.metadata : "";
  if (!old.empty() && node.rule().empty() && !body && old.find("graphmatch_") == std::string_view::npos) {
    json.raw(old);
    return;
  }
  const Source source(old);
  Reencoded metadata(json, source.json());
  if (const Scope* scope = origin.scope ? origin.scope : root; scope && old.empty()) {
    metadata.field("nn_module_stack").value(moduleStackOf(*scope));
  }
  const std::vector<std::string> custom = customMembers(source.json()["custom"], node.rule(), body);
  metadata.omit("custom");
  if (!custom.empty()) metadata.field("custom").value(cat('{', join(custom, ", "), '}'));
  metadata.finish();
}

}  // namespace graphmatch::pt2
