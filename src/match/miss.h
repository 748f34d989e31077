#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "graphmatch/match/match.h"
#include "pattern/rule_data.h"

namespace graphmatch {

/// Why one attempt at a match ended.
struct Miss {
  Location where;
  const Node* node = nullptr;
  std::string cause;
  std::string expected;
  std::string found;
  bool refused = false;
  size_t matchedCalls = 0;
};

/// A Miss for a complete match that cannot be used.
Miss refusal(Location where, const Node* node, std::string cause);

/// `cause` without the names in it, so that equal causes at different places compare equal.
std::string withoutNames(std::string_view cause);

/// Groups the misses of one rule by cause.
class MissLog {
 public:
  explicit MissLog(const RuleData& rule) : rule_(&rule) {}

  void add(const Miss& miss);
  void add(const MissLog& other);
  bool empty() const { return groups_.empty(); }

  /// Refusals first, then by progress, then by number.
  std::vector<NearMiss> ranked() const;

 private:
  void add(const NearMiss& miss);

  const RuleData* rule_;
  std::vector<NearMiss> groups_;
  std::map<std::tuple<uint32_t, uint32_t, size_t, std::string>, size_t> indexByCause_;
};

}  // namespace graphmatch
