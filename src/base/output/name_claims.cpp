#include "base/output/name_claims.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/status.h"

namespace graphmatch {

namespace fs = std::filesystem;

namespace {

bool mayReplaceInput(OutputSet::Role output, OutputSet::Role input) {
  return output == input && (output == OutputSet::Role::Model || output == OutputSet::Role::Derived);
}

}  // namespace

void NameClaims::protect(const fs::path& path, OutputSet::Role role) {
  for (FileKey& key : keysOf(path, STDIN_FILENO)) inputs_.emplace(std::move(key), Input{path, role});
}

absl::Status NameClaims::claimFile(const fs::path& path, const OutputSet::FileOptions& options, Owner owner) {
  const auto refuse = [&](const fs::path& other, std::string_view what) {
    const std::string subject = options.label.empty() ? shownAsOutput(path) + ": writing it" : options.label;
    return invalid(subject, " would overwrite ", quote((other == "-" ? path : other).string()), ", which is ", what);
  };
  const std::vector<FileKey> keys = keysOf(path, STDOUT_FILENO);
  for (const FileKey& key : keys) {
    const auto [first, last] = inputs_.equal_range(key);
    for (auto input = first; input != last; ++input) {
      if (!mayReplaceInput(options.role, input->second.role)) return refuse(input->second.path, "an input");
    }
    const auto other = claims_.find(key);
    if (other == claims_.end()) continue;
    const bool appends = path == "-" && other->second.path == "-";
    if (!appends) return refuse(other->second.path, "another output");
  }
  for (const FileKey& key : keys) claims_.emplace(key, Claim{path, owner});
  return absl::OkStatus();
}

bool NameClaims::claimFolder(const fs::path& real, const fs::path& shown, Owner owner) {
  if (inputs_.contains(real)) return false;
  claims_.emplace(real, Claim{shown, owner, true});
  return hasFolder(real);
}

bool NameClaims::claimLink(const fs::path& real, const fs::path& shown, Owner owner) {
  return claims_.emplace(real, Claim{shown, owner}).second;
}

void NameClaims::release(Owner owner) {
  std::erase_if(claims_, [&](const auto& entry) { return entry.second.owner == owner; });
}

bool NameClaims::hasFolder(const fs::path& real) const {
  const auto found = claims_.find(real);
  return found != claims_.end() && found->second.isFolder;
}

bool NameClaims::hasAnyOf(const std::vector<FileKey>& keys) const {
  return std::ranges::any_of(keys, [&](const FileKey& key) { return claims_.contains(key); });
}

bool NameClaims::isFree(const fs::path& path) const {
  const fs::path real = realPathOf(path);
  if (!isVacant(path) || inputs_.contains(real) || claims_.contains(real)) return false;
  for (fs::path above = real.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    const auto claimed = claims_.find(above);
    if (claimed != claims_.end() && !claimed->second.isFolder) return false;
  }
  return true;
}

}  // namespace graphmatch
