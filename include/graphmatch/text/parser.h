#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"
#include "graphmatch/pattern/rule.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// Named sub-patterns that SSA text can call like operators.
class GraphRegistry {
 public:
  /// Fails if `graph` is null or `name` is taken.
  absl::Status registerGraph(const std::string& name, std::shared_ptr<const Graph> graph);

  /// The graph called `name`, or null.
  std::shared_ptr<const Graph> getGraph(std::string_view name) const;

 private:
  std::map<std::string, std::shared_ptr<const Graph>, std::less<>> graphs_;
};

/// What the two graph parsers share: the outcome of the last `parseFromString`.
class Parser {
 public:
  /// The graph, which outlives the parser; null after a failure.
  std::shared_ptr<Graph> getGraph() const { return graph_; }

  /// Why it failed, with line, column and a caret. A failure is also logged.
  const absl::Status& status() const { return status_; }

 protected:
  /// Records the outcome of a parse, and returns whether it is a graph.
  bool keep(absl::StatusOr<std::unique_ptr<Model>> parsed);

 private:
  std::shared_ptr<Graph> graph_;
  absl::Status status_;
};

/// Parses a TextGraph: operators in columns, each reading the one above it. `Op@name` names a node.
class TextGraphParser : public Parser {
 public:
  /// Returns whether the text, given whole or as lines, is a graph.
  bool parseFromString(std::string_view text);
  bool parseFromString(const std::vector<std::string>& lines);
};

/// Parses SSA text: `graph(%x): ... return (%y)`. An undefined value becomes a further input, with a warning.
class GraphParser : public Parser {
 public:
  /// Calls of the graphs in `registry` are inlined. It must outlive the parser.
  explicit GraphParser(const GraphRegistry* registry = nullptr) : registry_(registry) {}

  /// Returns whether the text is a graph.
  bool parseFromString(std::string_view text);

 private:
  const GraphRegistry* registry_;
};

/// The rules and bare patterns of a rule file, in order. `fileName` appears in messages, and its stem names a rule
/// that has no name of its own.
absl::StatusOr<std::vector<Rule>> parseRules(std::string_view text, std::string_view fileName = "pattern");

/// `parseRules` on the content of a file.
absl::StatusOr<std::vector<Rule>> loadRules(const std::filesystem::path& path);

/// What a back end supports, as bare patterns. The text is a rule file without replacements, which may also have lines
/// of operator names. Each name becomes a pattern for any call of that operator.
absl::StatusOr<std::vector<Rule>> parseSupported(std::string_view text, std::string_view fileName = "supported");
absl::StatusOr<std::vector<Rule>> loadSupported(const std::filesystem::path& path);

/// A type as SSA text spells it: `f32[1, 3, ?, "n"]`. A symbolic size may lack its quotes.
absl::StatusOr<Type> parseType(std::string_view text);

/// `graph` and the graphs nested in it as SSA text.
std::string toText(const Graph& graph);

/// One argument as SSA text spells it: `%x`, `[1, 1]`, `"tanh"`.
std::string toText(const Term& term);

}  // namespace graphmatch
#pragma GCC visibility pop
