#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/status/statusor.h>

#include "graphmatch/base/abi.h"
#include "graphmatch/ir/model.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// A pattern with its guards and, unless it is bare, its replacement. It is immutable and belongs to no model: copies
/// are cheap, and threads may share one.
class Rule {
 public:
  /// For the library's own use; see `parseRules`.
  explicit Rule(std::shared_ptr<const RuleData> data) : data_(std::move(data)) {}

  /// The bare pattern that `graph` spells. Its nodes' names become labels. Fails if it has no node, has nested
  /// graphs, or is in separate pieces.
  static absl::StatusOr<Rule> fromGraph(const Graph& graph, std::string name = "pattern");

  const std::string& name() const;

  /// The name with `_` for whatever an operator's name cannot hold: what a bare pattern merges into by default.
  std::string operatorName() const;

  /// The only dialect that it applies to, if it says `for`.
  std::optional<Dialect> dialect() const;

  /// Whether it has no replacement. A bare pattern ignores the literals and constants that it does not mention.
  bool isBare() const;

  /// For the library's own use.
  const RuleData& data() const { return *data_; }

 private:
  std::shared_ptr<const RuleData> data_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
