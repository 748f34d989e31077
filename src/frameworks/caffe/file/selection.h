#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codecs/prototext/fields.h"

// Which layers of a file make up a net.
namespace graphmatch::caffe {

/// The stage in which one layer stands in for the members of each merged operator.
inline constexpr std::string_view kMergedStage = "merged";

struct NetState {
  bool isTraining = false;
  int64_t level = 0;
  std::vector<std::string> stages;

  NetState withStage(std::string_view stage) const;
  /// For people: `the TRAIN net`, `the TEST net with the stage 'a'`.
  std::string describe() const;
  bool operator==(const NetState&) const = default;
};

/// One `include` or `exclude`.
struct StateRule {
  std::optional<bool> isTraining;
  std::optional<int64_t> minLevel;
  std::optional<int64_t> maxLevel;
  std::vector<std::string> stages;
  std::vector<std::string> notStages;

  /// It throws Failure for a field that no rule has.
  static StateRule of(const prototext::Field& rule);
  bool isMetBy(const NetState& state) const;
  /// A state that meets it, if any does.
  NetState example() const;
  /// As the value of a field.
  std::string spell() const;
  bool operator==(const StateRule&) const = default;
};

/// The rules of one layer. It has one kind or the other.
struct Selection {
  std::vector<StateRule> include;
  std::vector<StateRule> exclude;

  bool selects(const NetState& state) const;
  /// The same, but only without `kMergedStage`; and only with it.
  Selection asMember() const;
  Selection asStandIn() const;
  /// The inverse of both.
  Selection withoutMerging() const;
  /// Empty if there are no rules.
  std::string spell() const;
  bool operator==(const Selection&) const = default;
};

}  // namespace graphmatch::caffe
