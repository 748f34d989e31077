#pragma once

#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

namespace graphmatch {

/// Abseil's own hash for strings looks up by absl::string_view, which need not be the standard one.
struct StringHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return absl::HashOf(absl::string_view(text.data(), text.size())); }
};

/// Hash containers that own their keys and look up by std::string_view. Their order changes from run to run.
template <typename Mapped>
using StringMap = absl::flat_hash_map<std::string, Mapped, StringHash, std::equal_to<>>;
using StringSet = absl::flat_hash_set<std::string, StringHash, std::equal_to<>>;

/// The same for keys that live elsewhere.
template <typename Mapped>
using ViewMap = absl::flat_hash_map<std::string_view, Mapped, StringHash, std::equal_to<>>;
using ViewSet = absl::flat_hash_set<std::string_view, StringHash, std::equal_to<>>;

}  // namespace graphmatch
