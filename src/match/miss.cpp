#include "match/miss.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/status.h"

namespace graphmatch {
namespace {

constexpr size_t kNodesShown = 3;

}  // namespace

std::string withoutNames(std::string_view cause) {
  std::string key;
  for (size_t at = 0; at < cause.size(); ++at) {
    key += cause[at];
    const bool opensName = cause[at] == '\'' && (at == 0 || !absl::ascii_isalpha(cause[at - 1]));
    if (opensName) at = std::min(cause.find('\'', at + 1), cause.size());
    if (key.back() == '%') at = std::min(cause.find(' ', at), cause.size()) - 1;
  }
  return key;
}

Miss refusal(Location where, const Node* node, std::string cause) {
  return {.where = where, .node = node, .cause = std::move(cause), .refused = true};
}

void MissLog::add(const NearMiss& miss) {
  const auto [entry, isNew] =
      indexByCause_.try_emplace({miss.line, miss.column, miss.matchedCalls, withoutNames(miss.cause)}, groups_.size());
  if (isNew) return groups_.push_back(miss);
  std::vector<std::string>& nodes = groups_[entry->second].nodes;
  nodes.insert(nodes.end(), miss.nodes.begin(), miss.nodes.end());
}

void MissLog::add(const Miss& miss) {
  NearMiss group{miss.refused ? NearMiss::Verdict::Refused : NearMiss::Verdict::NoMatch,
                 rule_->name,
                 rule_->file->name,
                 miss.where.line,
                 miss.where.column,
                 miss.cause,
                 miss.expected,
                 miss.found,
                 miss.matchedCalls};
  if (miss.node) group.nodes.emplace_back(miss.node->label());
  add(group);
}

void MissLog::add(const MissLog& other) {
  for (const NearMiss& group : other.groups_) add(group);
}

std::vector<NearMiss> MissLog::ranked() const {
  std::vector<NearMiss> groups = groups_;
  const auto rank = [](const NearMiss& miss) { return std::tuple(miss.verdict, miss.matchedCalls, miss.nodes.size()); };
  std::stable_sort(groups.begin(), groups.end(),
                   [&](const NearMiss& a, const NearMiss& b) { return rank(a) > rank(b); });
  return groups;
}

std::string NearMiss::toString() const {
  std::string text = line == 0 ? printable(rule) : cat(printable(file), ':', line, ':', column);
  if (nodes.empty() || verdict == Verdict::Matches) return cat(text, ": ", cause);
  append(text, ": ", counted(nodes.size(), "candidate"), ": ", cause);
  append(text, "\n    ",
         verdict == Verdict::Refused ? "matched but refused" : cat("no match, after ", counted(matchedCalls, "node")));
  const std::span<const std::string> shown = std::span(nodes).first(std::min(nodes.size(), kNodesShown));
  append(text, "; at ", join(shown, ", ", [](const std::string& node) { return printable(node); }));
  return nodes.size() > shown.size() ? cat(text, " and ", nodes.size() - shown.size(), " more") : text;
}

}  // namespace graphmatch
