#include "rewrite/verifier.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/failure.h"
#include "rewrite/splice.h"
#include "run/symbol_values.h"

namespace graphmatch {
namespace {

/// The drafts, after those matched nodes that they read.
Program replacementOf(const Splice& splice) {
  Program program{.results = {splice.replacements.begin(), splice.replacements.end()}};
  absl::flat_hash_set<const Node*> read;
  const auto addReadBy = [&](std::span<Value* const> values) {
    for (const Value* value : values) read.insert(value->producer());
  };
  addReadBy(splice.replacements);
  for (const Node* draft : splice.drafts) addReadBy(draft->operands());
  for (auto node = splice.matched.rbegin(); node != splice.matched.rend(); ++node) {
    if (!read.contains(*node)) continue;
    program.nodes.push_back(*node);
    addReadBy((*node)->operands());
  }
  std::reverse(program.nodes.begin(), program.nodes.end());
  std::copy_if(splice.drafts.begin(), splice.drafts.end(), std::back_inserter(program.nodes),
               std::mem_fn(&Node::isCall));
  return program;
}

std::string placeOf(const Node& node) {
  const Origin& origin = node.origin();
  std::string place = quote(node.label());
  if (origin.scope && !origin.scope->path.empty()) append(place, " in ", printable(origin.scope->path));
  if (!origin.sourceLine.empty()) append(place, " (", printable(origin.sourceLine), ')');
  if (&node.graph() != &node.graph().model().graph()) append(place, ", inside ", quote(node.graph().name()));
  return place;
}

}  // namespace

absl::Status Verifier::checkOptions(const Model& model) const {
  return guarded([&] {
    SymbolValues::check(model, options_.dims);
    return absl::OkStatus();
  });
}

absl::Status Verifier::check(const Splice& splice, GraphFacts& facts) {
  const Claim claim{
      .original = {{splice.matched.begin(), splice.matched.end()}, {splice.olds.begin(), splice.olds.end()}},
      .replacement = replacementOf(splice)};
  std::string fingerprint = fingerprintOf(claim, facts);
  auto known = verdicts_.find(fingerprint);
  if (known == verdicts_.end()) {
    known = verdicts_.emplace(std::move(fingerprint), tryClaim(claim, facts, options_)).first;
    ++report_.trials;
  }
  const Verdict& verdict = known->second;
  const Node& root = *splice.matched.back();
  switch (verdict.kind) {
    case Verdict::Kind::Holds: ++report_.verified; break;
    case Verdict::Kind::Untested:
      report_.unverified.push_back({std::string(splice.rule), std::string(root.label()), verdict.reason});
      break;
    case Verdict::Kind::Fails: return absl::AbortedError(cat("is wrong at ", placeOf(root), ": ", verdict.reason));
  }
  return absl::OkStatus();
}

}  // namespace graphmatch
