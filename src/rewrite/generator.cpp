#include "rewrite/generator.h"

#include <absl/container/flat_hash_map.h>

#include "base/log.h"
#include "match/seen_matches.h"
#include "match/sweep.h"
#include "rewrite/drafter.h"
#include "rewrite/inside_out.h"
#include "rewrite/verifier.h"

namespace graphmatch {
namespace {

constexpr std::string_view kGeneratorName = "generator";

/// The inputs that stand for those of the match: all but the generator's own weights.
std::vector<Value*> placeholdersOf(const Graph& graph) {
  std::vector<Value*> inputs = graph.inputs();
  std::erase_if(inputs, [](const Value* input) { return input->isWeight() && input->stored().tensor; });
  return inputs;
}

absl::Status checkInterface(const Graph& generated, const AnchorGraph& match) {
  const size_t inputs = placeholdersOf(generated).size();
  if (inputs == match.inputs().size() && generated.outputs().size() == match.outputs().size())
    return generated.verify();
  return invalid("the generator returned ", counted(inputs, "input"), " and ",
                 counted(generated.outputs().size(), "output"), " for the match at ",
                 quote(match.nodes().back()->label()), ", which has ", match.inputs().size(), " and ",
                 match.outputs().size());
}

/// Drafts the nodes of a generated graph in the matched one.
class Transplant {
 public:
  Transplant(const AnchorGraph& match, GraphFacts& facts)
      : match_(match),
        evaluator_(scratch_, {.facts = &facts}),
        splice_{.matched = match.nodes(), .olds = match.outputs(), .rule = kGeneratorName},
        drafter_(splice_, evaluator_) {}

  absl::StatusOr<Splice> draft(const Graph& generated) {
    const std::vector<Value*> placeholders = placeholdersOf(generated);
    for (size_t i = 0; i < placeholders.size(); ++i) twins_[placeholders[i]] = match_.inputs()[i];
    for (const Value* input : generated.inputs()) {
      if (twins_.contains(input)) continue;
      GM_ASSIGN_OR_RETURN(twins_[input], drafter_.weight(*input->stored().tensor, input->name()));
    }
    for (const Node* node : generated.nodes()) GM_RETURN_IF_ERROR(draftCall(*node));
    for (const Value* output : generated.outputs()) splice_.replacements.push_back(twins_.at(output));
    return std::move(splice_);
  }

 private:
  Term twinOf(const Term& term) {
    if (term.asValue()) return Term::value(twins_.at(term.asValue()));
    if (!term.is(Term::Kind::List)) return term;
    std::vector<Term> items;
    for (const Term& item : term.items()) items.push_back(twinOf(item));
    return scratch_.list(items, term.listKind()).withWire(term.wire());
  }

  absl::Status draftCall(const Node& node) {
    std::vector<GivenArgument> given;
    for (const Argument& argument : node.arguments()) given.push_back({argument.name, twinOf(argument.term)});
    std::vector<ValueSpec> results;
    for (const Value* result : node.results())
      results.push_back({result->name(), match_.graph().model().intern(result->type())});
    GM_ASSIGN_OR_RETURN(const Node* twin, drafter_.call(node.op(), given, results, node.name()));
    for (const Value* result : node.results()) twins_[result] = twin->result(result->index());
    return absl::OkStatus();
  }

  const AnchorGraph& match_;
  Scratch scratch_;
  Evaluator evaluator_;
  Splice splice_;
  Drafter drafter_;
  absl::flat_hash_map<const Value*, Value*> twins_;
};

/// Returns whether the match was rewritten.
absl::StatusOr<bool> offer(const Match& match, const Graph::Generator& generator, GraphFacts& facts,
                           Verifier* verifier) {
  const auto anchor = std::make_shared<AnchorGraph>(match);
  const std::shared_ptr<Graph> generated = generator(anchor);
  if (!generated) return false;
  if (absl::Status fault = checkInterface(*generated, *anchor); !fault.ok()) {
    logAt(LogLevel::Error, messageOf(fault));
    return fault;
  }
  absl::StatusOr<Splice> splice = Transplant(*anchor, facts).draft(*generated);
  const absl::Status refusal =
      splice.ok() ? applySplice(*std::move(splice), facts, verifier).status() : splice.status();
  if (absl::IsAborted(refusal)) return absl::AbortedError(cat("the generator ", messageOf(refusal)));
  if (!refusal.ok()) warn("the match at ", quote(match.nodes.back()->label()), " is left alone: ", messageOf(refusal));
  return refusal.ok();
}

}  // namespace

absl::StatusOr<size_t> rewriteWithGenerator(Graph& graph, const Graph* pattern, const Graph::Generator& generator,
                                            Verifier* verifier) {
  if (!pattern) return invalid("cannot rewrite with a null pattern");
  if (!generator) return invalid("cannot rewrite without a generator");
  GM_ASSIGN_OR_RETURN(const Rule rule, Rule::fromGraph(*pattern));
  Operators operators(graph.model());
  size_t count = 0;
  GM_RETURN_IF_ERROR(editInsideOut(graphsWithin(graph, false), [&](const Graph& swept) {
    GraphFacts facts(swept, operators);
    SeenMatches seen;
    const NodeMarks nothingClaimed;
    return Sweep(rule.data(), swept, facts, nothingClaimed, nullptr)
        .run([&](const Match& match) -> absl::StatusOr<Sweep::Outcome> {
          if (!seen.insert(match)) return Sweep::Outcome();
          GM_ASSIGN_OR_RETURN(const bool rewritten, offer(match, generator, facts, verifier));
          if (rewritten) ++count;
          return Sweep::Outcome{.taken = rewritten};
        });
  }));
  return count;
}

absl::StatusOr<Verification> rewriteVerified(Graph& graph, const Graph& pattern, const Graph::Generator& generator,
                                             const TrialOptions& options) {
  Verifier verifier(options);
  GM_RETURN_IF_ERROR(verifier.checkOptions(graph.model()));
  GM_RETURN_IF_ERROR(rewriteWithGenerator(graph, &pattern, generator, &verifier).status());
  return verifier.report();
}

}  // namespace graphmatch
