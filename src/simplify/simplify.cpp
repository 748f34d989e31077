#include "graphmatch/simplify/simplify.h"

#include <algorithm>

#include "base/failure.h"
#include "graphmatch/rules/builtin.h"
#include "rewrite/driver.h"
#include "rewrite/inside_out.h"
#include "simplify/interface_types.h"
#include "simplify/passes.h"

namespace graphmatch {
namespace {

void simplifySizes(Workbench& bench) {
  if (bench.semantics().traits().hasScalarValues) return simplifySizeNumbers(bench);
  simplifySizeTensors(bench);
}

struct PassEntry {
  std::string_view name;
  void (*sweep)(Workbench&);
  void (*checkFirst)(const Model&, Operators&) = nullptr;
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr PassEntry kPasses[] = {
    {"inline", inlineCalls, checkInliningFits}, {"sizes", simplifySizes},
    {"known_branches", takeKnownBranches},      {"dead_code", dropDeadCode},
    {"fold_constants", foldConstants},          {"equal_weights", shareEqualWeights},
    {"equal_calls", shareEqualCalls},
};

/// Returns what the small integer tensors hold.
SizeContents updateTypesAndConstants(Model& model) {
  if (model.graphs(false).size() > 1) propagateConstants(model);
  return semanticsOf(model.graph()).refineTypes(model);
}

void sweepModel(const PassEntry& pass, Model& model, const RoundContext& round, PassRecord& record) {
  if (pass.checkFirst) pass.checkFirst(model, round.operators);
  record.beginSweep();
  orFail(editInsideOut(model.graphs(false), [&](Graph& graph) {
    Workbench bench(graph, round, record);
    pass.sweep(bench);
    return absl::OkStatus();
  }));
}

/// The names of passes and rules that `options` leaves out.
StringSet skippedBy(const SimplifyOptions& options, const std::vector<Rule>& algebra) {
  std::vector<std::string_view> known = simplifyPassNames();
  for (const std::vector<Rule>* rules : {&algebra, &options.rules}) {
    for (const Rule& rule : *rules) known.emplace_back(rule.name());
  }
  StringSet skipped;
  for (const std::string& name : options.skip) {
    skipped.insert(name);
    if (std::find(known.begin(), known.end(), name) != known.end()) continue;
    const absl::StatusOr<std::vector<Rule>> set = builtinRules(name);
    if (!set.ok()) fail("there is no pass or rule ", quote(name), " to skip", didYouMean(name, known));
    for (const Rule& rule : *set) skipped.insert(rule.name());
  }
  if (!options.inlines) skipped.emplace("inline");
  return skipped;
}

const std::vector<Rule>& algebraRules() {
  static const std::vector<Rule> kRules = orFail(builtinRules("algebra"));
  return kRules;
}

class Simplifier {
 public:
  Simplifier(Model& model, const SimplifyOptions& options)
      : model_(model), options_(options), algebra_(algebraRules()), rules_(options.rules), foldingAllowance_(model) {
    const StringSet skipped = skippedBy(options, algebra_);
    const auto isSkipped = [&](const Rule& rule) { return skipped.contains(rule.name()); };
    std::erase_if(algebra_, isSkipped);
    std::erase_if(rules_, isSkipped);
    for (const PassEntry& pass : kPasses) {
      if (!skipped.contains(pass.name)) passes_.emplace_back(&pass, PassRecord(pass.name));
    }
    // Nobody asked for the algebra, so where it does not apply is not worth explaining.
    algebraOptions_ = options;
    algebraOptions_.explain = false;
    algebraOptions_.keepsBodies = false;
    algebraDriver_.emplace(model, algebra_, algebraOptions_);
    ruleDriver_.emplace(model, rules_, options);
    declareOperators(rules_, algebraDriver_->operators());
  }

  size_t changes() const {
    size_t count = algebraDriver_->changes() + ruleDriver_->changes();
    for (const auto& [pass, record] : passes_) count += record.changes();
    return count;
  }

  RewriteReport run() {
    RewriteReport report{.nodesBefore = model_.nodeCount()};
    orFail(ruleDriver_->begin());
    for (int round = 0; runRound(); ++round) {
      if (round >= options_.maxRounds)
        failWith(overLimit("the model is still changing after ", counted(options_.maxRounds, "round"),
                           "; a rule may undo what another or a pass does, so leave one out with --skip"));
    }
    report.nodesAfter = model_.nodeCount();
    for (const auto& [pass, record] : passes_) record.addTo(report, options_.explain);
    algebraDriver_->addTo(report);
    report.wantedVersions.clear();
    ruleDriver_->addTo(report);
    return report;
  }

 private:
  /// Returns whether it changed anything.
  bool runRound() {
    const size_t before = changes();
    const SizeContents contents = updateTypesAndConstants(model_);
    const RoundContext round{algebraDriver_->operators(), contents, options_, foldingAllowance_};
    for (auto& [pass, record] : passes_) sweepModel(*pass, model_, round, record);
    orFail(algebraDriver_->settle());
    if (changes() == before) orFail(ruleDriver_->settle());
    return changes() != before;
  }

  Model& model_;
  const SimplifyOptions& options_;
  RewriteOptions algebraOptions_;
  std::vector<Rule> algebra_;
  std::vector<Rule> rules_;
  FoldingAllowance foldingAllowance_;
  std::vector<std::pair<const PassEntry*, PassRecord>> passes_;
  std::optional<Driver> algebraDriver_;
  std::optional<Driver> ruleDriver_;
};

absl::StatusOr<bool> sweepOnce(const PassEntry& pass, Model& model) {
  return guarded([&]() -> absl::StatusOr<bool> {
    InterfaceTypes interface(model);
    Operators operators(model);
    PassRecord record(pass.name);
    const SizeContents contents = updateTypesAndConstants(model);
    const RewriteOptions options;
    FoldingAllowance foldingAllowance(model);
    const absl::Status status = guarded([&] {
      sweepModel(pass, model, {operators, contents, options, foldingAllowance}, record);
      return absl::OkStatus();
    });
    interface.restore(record.changes() > 0);
    GM_RETURN_IF_ERROR(status);
    return record.changes() > 0;
  });
}

}  // namespace

absl::StatusOr<RewriteReport> simplify(Model& model, const SimplifyOptions& options) {
  return guarded([&] {
    Simplifier simplifier(model, options);
    InterfaceTypes interface(model);
    absl::StatusOr<RewriteReport> report = guarded([&]() -> absl::StatusOr<RewriteReport> { return simplifier.run(); });
    interface.restore(simplifier.changes() > 0);
    return report;
  });
}

std::vector<std::string_view> simplifyPassNames() {
  std::vector<std::string_view> names;
  for (const PassEntry& pass : kPasses) names.push_back(pass.name);
  return names;
}

absl::StatusOr<std::shared_ptr<Pass>> simplifyPass(std::string_view name) {
  for (const PassEntry& pass : kPasses) {
    if (pass.name == name)
      return functionPass(std::string(name), [&pass](Model& model) { return sweepOnce(pass, model); });
  }
  return absl::NotFoundError(cat("there is no pass ", quote(name), didYouMean(name, simplifyPassNames())));
}

absl::Status raiseOpset(Model& model, int64_t opset) { return semanticsOf(model.graph()).raiseVersion(model, opset); }

size_t freezeWeights(Model& model) {
  Graph& graph = model.graph();
  size_t count = semanticsOf(graph).freezeState(model);
  for (Value* input : graph.inputs()) {
    Stored stored = input->stored();
    if (!input->isWeight() || !stored.tensor || stored.constant || !semanticsOf(graph).mayFreeze(*input)) continue;
    stored.constant = true;
    graph.setStored(input, stored);
    graph.setType(input, stored.tensor->type());
    ++count;
  }
  if (count == 0) return 0;
  InterfaceTypes interface(model);
  updateTypesAndConstants(model);
  interface.restore(true);
  return count;
}

}  // namespace graphmatch
