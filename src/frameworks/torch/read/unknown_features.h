#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "codecs/json/document.h"

namespace graphmatch::pt2 {

/// Collects, once each, what a newer PyTorch has put in a file.
class UnknownFeatures {
 public:
  /// `what` is a noun, such as "argument kind".
  void report(std::string_view what, std::string_view name) {
    constexpr size_t kMostWarnings = 20;
    if (seen_.size() == kMostWarnings) return;
    std::string subject = cat(what, ' ', quote(name));
    if (std::find(seen_.begin(), seen_.end(), subject) == seen_.end()) seen_.push_back(std::move(subject));
  }

  /// Logs what was reported. That waits until the file is read, so that a corrupt one gets its error alone.
  void warnOfAll() const {
    for (const std::string& subject : seen_)
      warn("unknown ", subject, ", perhaps from a newer PyTorch; it is kept as it is");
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
  std::vector<std::string> seen_;
};

}  // namespace graphmatch::pt2
