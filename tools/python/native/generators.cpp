#include <chrono>

#include "bindings.h"
#include "gm/reports.h"
#include "invocation.h"
#include "terms.h"

namespace gm::python {
namespace {

using graphmatch::AnchorGraph;
using graphmatch::Graph;

/// A copy of the main graph of `held`, which Python can no longer change.
std::shared_ptr<Graph> copyOfGraph(HeldModel& held) {
  const std::shared_ptr<graphmatch::Model> model = Access(held).model().clone();
  if (model->graphs().size() > 1) throw Failure("a pattern or a replacement cannot have nested graphs or functions");
  return {model, &model->graph()};
}

std::shared_ptr<Graph> generate(nb::handle generator, const AnchorGraph& match, const Access& access) {
  nb::dict labels;
  for (const auto& [label, node] : match.labels()) labels[toStr(label)] = access.handleOf(node);
  const nb::object result =
      generator(handlesOf(match.nodes(), access), handlesOf(match.inputs(), access),
                handlesOf(match.otherInputs(), access), handlesOf(match.outputs(), access), labels);
  return result.is_none() ? nullptr : copyOfGraph(nb::cast<HeldModel&>(result));
}

absl::StatusOr<graphmatch::RewriteReport> sweep(graphmatch::Model& model, const Graph& pattern,
                                                const Graph::Generator& generator, const RewriteOptions& options) {
  graphmatch::RewriteReport report{.nodesBefore = model.nodeCount()};
  size_t applied = 0;
  if (options.verify) {
    const auto verification = graphmatch::rewriteVerified(model.graph(), pattern, generator, options.trial);
    if (!verification.ok()) return verification.status();
    report.verification = *verification;
    applied = verification->verified + verification->unverified.size();
  } else {
    const absl::StatusOr<size_t> count = model.graph().rewrite(pattern, generator);
    if (!count.ok()) return count.status();
    applied = *count;
  }
  report.rules.push_back({"generator", applied});
  report.nodesAfter = model.nodeCount();
  return report;
}

/// Returns the report of `gm rewrite`. Of the flags among `words`, only those of verifying and `--dry-run` count.
nb::object rewriteWithGenerator(HeldModel& held, nb::handle words, HeldModel& patternModel, nb::handle function) {
  const auto options = std::get<RewriteOptions>(CommandLine(words).parse());
  const std::shared_ptr<Graph> pattern = copyOfGraph(patternModel);
  const Access access(held, Access::Kind::Edit);
  Callbacks callbacks;
  size_t offered = 0;
  const auto generator = [&](const std::shared_ptr<AnchorGraph>& match) {
    std::shared_ptr<Graph> replacement;
    callbacks.call([&] { replacement = generate(function, *match, access); });
    if (replacement) ++offered;
    return replacement;
  };
  return toStr(withoutGil([&](const Capture&) {
    const auto start = std::chrono::steady_clock::now();
    Transaction transaction(access);
    absl::StatusOr<graphmatch::RewriteReport> outcome = sweep(access.model(), *pattern, generator, options);
    callbacks.rethrow();
    if (absl::IsAborted(outcome.status())) throw MissedError(std::string(outcome.status().message()));
    graphmatch::RewriteReport report = orFail(std::move(outcome));
    report.rules[0].refused = offered - report.rules[0].applied;
    for (const std::string& line : unverifiedAsLines(report.verification))
      graphmatch::Logger::instance().log(graphmatch::LogLevel::Warning, line);
    if (!options.dryRun) transaction.commit();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return reportAsJson(report, {.rewrite = elapsed.count()}, {}, options);
  }));
}

}  // namespace

void bindGenerators(ModelClass& model) { model.def("rewrite_with", rewriteWithGenerator); }

}  // namespace gm::python
