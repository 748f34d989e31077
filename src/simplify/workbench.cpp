#include "simplify/workbench.h"

#include <algorithm>

#include "base/failure.h"

namespace graphmatch {

PassRecord::PassRecord(std::string_view name)
    : asRule_(std::make_unique<RuleData>(RuleData{.name = std::string(name), .file = std::make_shared<RuleFile>()})),
      log_(*asRule_) {}

void PassRecord::beginSweep() {
  log_ = MissLog(*asRule_);
  refusals_ = 0;
}

void PassRecord::noteRefusal(const Node& node, std::string reason) {
  log_.add(refusal({}, &node, std::move(reason)));
  ++refusals_;
}

void PassRecord::addTo(RewriteReport& report, bool explains) const {
  report.rules.push_back({asRule_->name, changes_, refusals_});
  if (!explains) return;
  for (NearMiss& miss : log_.ranked()) report.nearMisses.push_back(std::move(miss));
}

const Sizes* Workbench::contentOf(const Value& value) const {
  const auto found = round_.contents.find(&value);
  return found == round_.contents.end() ? nullptr : &found->second;
}

bool Workbench::edit(std::vector<Node*> matched, Build build) {
  const Node& root = *matched.back();
  const absl::StatusOr<bool> isMade = guarded([&]() -> absl::StatusOr<bool> {
    Splice splice{.matched = std::move(matched), .rule = record_.name()};
    Scratch scratch;
    Evaluator evaluator(scratch, {.facts = &facts_});
    Drafter drafter(splice, evaluator);
    build(splice, drafter);
    if (splice.olds.empty()) return false;
    GM_ASSIGN_OR_RETURN(const Change change, applySplice(std::move(splice), facts_));
    noteChange(change.removed, change.added);
    return true;
  });
  if (!isMade.ok()) record_.noteRefusal(root, messageOf(isMade.status()));
  return isMade.value_or(false);
}

bool Workbench::share(Node& earlier, Node& later) {
  return edit({&earlier, &later}, [&](Splice& splice, Drafter& /*drafter*/) {
    for (Value* result : later.results()) {
      if (result->type().kind == Type::Kind::None) continue;
      if (mustStayApart(*result) || mustStayApart(*earlier.result(result->index())))
        fail("a nested graph could get one tensor as two of its inputs");
      splice.olds.push_back(result);
      splice.replacements.push_back(earlier.result(result->index()));
    }
  });
}

void Workbench::erase(Node& node) {
  facts_.forget(node);
  graph_.erase(&node);
  const Node* removed = &node;
  noteChange({&removed, 1});
}

void Workbench::noteChange(std::span<const Node* const> removed, std::span<const Node* const> added) {
  record_.noteChange();
  if (round_.options.onRewrite) round_.options.onRewrite(removed, added);
}

bool Workbench::mustStayApart(const Value& value) {
  if (!semantics().traits().hasMutableTensors || value.type().isScalar()) return false;
  return std::any_of(value.uses().begin(), value.uses().end(),
                     [](const Use* use) { return use->user()->hasSubgraphs() && !use->user()->body(); });
}

}  // namespace graphmatch
