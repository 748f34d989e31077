#pragma once

#include <span>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "graphmatch/rewrite/rewrite.h"
#include "match/miss.h"
#include "rewrite/drafter.h"

namespace graphmatch {

/// What one pass has done so far, and what its last sweep left undone.
class PassRecord {
 public:
  explicit PassRecord(std::string_view name);

  std::string_view name() const { return asRule_->name; }
  size_t changes() const { return changes_; }

  void beginSweep();
  void noteChange() { ++changes_; }
  void noteRefusal(const Node& node, std::string reason);
  void addTo(RewriteReport& report, bool explains) const;

 private:
  std::unique_ptr<RuleData> asRule_;
  MissLog log_;
  size_t changes_ = 0;
  size_t refusals_ = 0;
};

/// One graph in the hands of one pass. Edits go through it, so that they are checked as those of rules are, and
/// counted.
class Workbench {
 public:
  /// Fills in the olds, the replacements and the drafts of a splice. It may throw Failure to refuse.
  using Build = absl::FunctionRef<void(Splice&, Drafter&)>;

  Workbench(Graph& graph, Operators& operators, const SizeContents& contents, const RewriteOptions& options,
            PassRecord& record)
      : graph_(graph), facts_(graph, operators), contents_(contents), options_(options), record_(record) {}

  Graph& graph() const { return graph_; }
  GraphFacts& facts() { return facts_; }
  Operators& operators() const { return facts_.operators(); }
  const Semantics& semantics() const { return operators().semantics(); }

  /// What a small integer tensor holds, in terms of the model's sizes; or null.
  const Sizes* contentOf(const Value& value) const;

  /// Makes the splice of `matched` unless it is refused, which is noted. One without olds is no edit.
  bool edit(std::vector<Node*> matched, Build build);

  /// Lets the results of `earlier` stand for those of `later`.
  bool share(Node& earlier, Node& later);

  /// Drafts `content` as a weight that is to replace `old`. Throws Failure.
  void replaceByWeight(Value& old, const Tensor& content, Splice& splice);

  /// Erases a call or a weight that nothing uses.
  void erase(Node& node);

  /// Counts an edit that the pass has made by itself.
  void noteChange(std::span<const Node* const> removed = {}, std::span<const Node* const> added = {});

  /// Whether a second reader of `value` could show in what the model does, although it only reads.
  bool mustStayApart(const Value& value);

 private:
  Graph& graph_;
  GraphFacts facts_;
  const SizeContents& contents_;
  const RewriteOptions& options_;
  PassRecord& record_;
};

}  // namespace graphmatch
