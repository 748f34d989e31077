#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include <absl/status/status.h>

#include "base/output/paths.h"
#include "graphmatch/base/output_set.h"

namespace graphmatch {

/// Which files an OutputSet reads, and which names it is going to fill. It keeps an output from overwriting an input or
/// another output, however their paths are spelt. It changes nothing on disk.
class NameClaims {
 public:
  /// Tells apart the claims that are released together.
  using Owner = const void*;

  void protect(const std::filesystem::path& path, OutputSet::Role role);

  /// Fails if the file would overwrite another output, or an input that its role may not replace.
  absl::Status claimFile(const std::filesystem::path& path, const OutputSet::FileOptions& options, Owner owner);

  /// Each returns whether the real path `real` could be claimed. Several owners may claim one folder. `shown` is how
  /// the user spelt it.
  bool claimFolder(const std::filesystem::path& real, const std::filesystem::path& shown, Owner owner);
  bool claimLink(const std::filesystem::path& real, const std::filesystem::path& shown, Owner owner);

  void release(Owner owner);

  bool hasFolder(const std::filesystem::path& real) const;
  bool hasAnyOf(const std::vector<FileKey>& keys) const;

  /// As `OutputSet::isFree`.
  bool isFree(const std::filesystem::path& path) const;

 private:
  struct Input {
    std::filesystem::path path;
    OutputSet::Role role;
  };

  struct Claim {
    std::filesystem::path path;
    Owner owner;
    bool isFolder = false;
  };

  std::multimap<FileKey, Input> inputs_;
  std::map<FileKey, Claim> claims_;
};

}  // namespace graphmatch
