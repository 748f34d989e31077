#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/log.h"
#include "base/string_map.h"
#include "formats/pt2/json.h"

namespace graphmatch::pt2 {

/// Warns, once each, about what a newer PyTorch has put in a file.
class Novelties {
 public:
  /// `what` is a noun, such as "argument kind".
  void report(std::string_view what, std::string_view name) {
    constexpr size_t kMostWarnings = 20;
    if (seen_.size() < kMostWarnings && seen_.insert(cat(what, ' ', name)).second) {
      warn("unknown ", what, ' ', quote(name), ", perhaps from a newer PyTorch; it is kept as it is");
    }
  }

  /// Reports the members of `object` that are not `known`.
  void checkFields(Json object, std::string_view what, std::initializer_list<std::string_view> known) {
    for (const Json member : object) {
      if (std::none_of(known.begin(), known.end(), [&](std::string_view key) { return member.hasKey(key); })) {
        report(what, member.key());
      }
    }
  }

 private:
  StringSet seen_;
};

}  // namespace graphmatch::pt2
