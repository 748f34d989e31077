#pragma once

#include <span>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "graphmatch/rewrite/rewrite.h"
#include "match/miss.h"
#include "rewrite/drafter.h"
#include "simplify/folding_allowance.h"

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

/// What all passes of one round share.
struct RoundContext {
  Operators& operators;
  const SizeContents& contents;
  const RewriteOptions& options;
  FoldingAllowance& foldingAllowance;
};

/// What one pass works with in one graph. Its edits go through here, where they are checked like those of a rule, and
/// counted.
class Workbench {
 public:
  /// Says in the splice which values are replaced by which, and drafts the new nodes. It may throw Failure to refuse.
  using Build = absl::FunctionRef<void(Splice&, Drafter&)>;

  Workbench(Graph& graph, const RoundContext& round, PassRecord& record)
      : graph_(graph), facts_(graph, round.operators), round_(round), record_(record) {}

  Graph& graph() const { return graph_; }
  GraphFacts& facts() { return facts_; }
  Operators& operators() const { return facts_.operators(); }
  const Semantics& semantics() const { return operators().semantics(); }
  FoldingAllowance& foldingAllowance() const { return round_.foldingAllowance; }

  /// What a small integer tensor holds, in terms of the model's sizes; or null.
  const Sizes* contentOf(const Value& value) const;

  /// Replaces results of `matched` as `build` says, and tells whether that changed anything. A refusal is recorded.
  bool edit(std::vector<Node*> matched, Build build);

  /// Lets the results of `earlier` stand for those of `later`.
  bool share(Node& earlier, Node& later);

  /// Erases a call or a weight that nothing uses.
  void erase(Node& node);

  /// Counts an edit that the pass has made by itself.
  void noteChange(std::span<const Node* const> removed = {}, std::span<const Node* const> added = {});

  /// Whether a second reader of `value` could show in what the model does, although it only reads.
  bool mustStayApart(const Value& value);

 private:
  Graph& graph_;
  GraphFacts facts_;
  const RoundContext& round_;
  PassRecord& record_;
};

}  // namespace graphmatch
