#include "plugins/run.h"

#include <algorithm>

#include "base/log.h"
#include "graphmatch/match/match.h"
#include "ir/waiting.h"
#include "match/find_matches.h"
#include "plugins/op_infos.h"
#include "plugins/pattern.h"
#include "rewrite/splice.h"
#include "subgraph/border.h"
#include "subgraph/merge.h"

namespace graphmatch {
namespace {

absl::StatusOr<int64_t> batchSizeOf(const Model& model) {
  for (const Value* input : model.graph().inputs()) {
    const std::optional<Shape>& shape = input->type().shape;
    if (input->role() != Role::Input || !shape || shape->empty()) continue;
    if (const std::optional<int64_t> size = shape->front().hint()) return *size;
    return invalid("the model has no batch size to start from: ", quote(input->name()), " is ",
                   printable(input->type().toString()));
  }
  return invalid("the model has no batch size to start from: no input has a shape");
}

/// `recorded`, with what `inferred` knows better. The two do not conflict.
Type refined(Type recorded, const Type& inferred) {
  if (recorded.kind == Type::Kind::Unknown) return inferred;
  if (recorded.dtype == DType::Unknown) recorded.dtype = inferred.dtype;
  if (!recorded.shape) recorded.shape = inferred.shape;
  for (size_t axis = 0; inferred.shape && axis < inferred.shape->size(); ++axis) {
    Dim& dim = (*recorded.shape)[axis];
    if (!dim.isKnown() || (*inferred.shape)[axis].isStatic()) dim = (*inferred.shape)[axis];
  }
  return recorded;
}

std::vector<std::string_view> startsAndEndsOf(const std::vector<Plugin>& plugins) {
  std::vector<std::string_view> names;
  for (const Plugin& plugin : plugins) {
    if (!plugin.startNodes) continue;
    names.insert(names.end(), plugin.startNodes->begin(), plugin.startNodes->end());
    names.insert(names.end(), plugin.endNodes->begin(), plugin.endNodes->end());
  }
  return names;
}

class PluginRun {
 public:
  PluginRun(const Plugin& plugin, PluginContext& context)
      : plugin_(plugin), context_(context), model_(context.model), operators_(context.facts.operators()) {
    request_.op = plugin.opType;
    request_.rule = plugin.opType;
    const bool isChannelsLast = plugin.layout == Layout::Nhwc || operators_.traits().isChannelsLast;
    request_.layout = isChannelsLast ? Layout::Nchw : context.options.layout;
  }

  absl::StatusOr<PluginReport> run() {
    GM_RETURN_IF_ERROR(findPlaces());
    PluginReport report{plugin_.opType, request_.regions};
    for (size_t i = 0; i < request_.regions.size(); ++i) {
      const OpInfos infos = infosOf(i);
      GM_RETURN_IF_ERROR(catchingPluginErrors([&] { return consult(request_.regions[i], infos); }));
    }
    GM_ASSIGN_OR_RETURN(report.operators, merge(std::move(request_), context_.facts));
    return report;
  }

 private:
  absl::Status findPlaces() {
    if (plugin_.startNodes) return findByName();
    if (plugin_.patternNodes) return findByPattern();
    return findSingles();
  }

  absl::Status findByName() {
    GM_ASSIGN_OR_RETURN(const std::vector<ResolvedBounds> places,
                        context_.names.resolve(*plugin_.startNodes, *plugin_.endNodes));
    GM_ASSIGN_OR_RETURN(request_.regions, regionsToMerge(places, context_.facts));
    return absl::OkStatus();
  }

  /// `type`, and the operators that plugins of that type or alias make.
  Plugin::Names spellingsOf(const std::string& type) const {
    Plugin::Names spellings = {type};
    for (const Plugin& peer : context_.plugins) {
      const bool isAlias = peer.alias && std::find(peer.alias->begin(), peer.alias->end(), type) != peer.alias->end();
      if (peer.opType != type && !isAlias) continue;
      if (isAlias) spellings.push_back(peer.opType);
      spellings.push_back(cat("graphmatch.", operators_.names().plainName(peer.opType)));
    }
    return spellings;
  }

  /// Most plugins of a collection fit no given model, so an absent operator is worth a word only if another is near.
  void warnIfMisspelt(const std::string& type) const {
    std::vector<std::string_view> present;
    for (uint32_t opId = 0; opId < model_.opIdLimit(); ++opId) {
      const std::string_view op = model_.opName(opId);
      if (operators_.names().covers(type, op)) return;
      present.push_back(operators_.names().baseName(op));
    }
    const std::string hint = didYouMean(operators_.names().baseName(type), present);
    if (!hint.empty()) warn("plugin ", quote(plugin_.opType), ": no node is ", quote(type), hint);
  }

  absl::Status findByPattern() {
    GM_ASSIGN_OR_RETURN(const PluginPattern pattern,
                        lowerPattern(plugin_, [&](const std::string& type) { return spellingsOf(type); }));
    GM_ASSIGN_OR_RETURN(const MatchResult found, listMatches({pattern.rule}, operators_, {}));
    if (found.matches.empty()) {
      for (const PatternNode& node : *plugin_.patternNodes) warnIfMisspelt(node.opType);
    }
    for (const AnchorGraph& match : found.matches) {
      Region& region = request_.regions.emplace_back(Region{match.nodes()});
      std::vector<const Node*>& nodes = patternNodes_.emplace_back();
      for (size_t i = 0; i < pattern.calls.size(); ++i) {
        const Node* node = nodes.emplace_back(match.nodeOfCall(pattern.calls[i]));
        const std::span<Value* const> operands = readOperandsOf(*node);
        region.inputs.insert(region.inputs.end(), operands.begin(), operands.end());
        if (!pattern.isSink[i]) continue;
        for (Value* result : presentResults(*node)) region.outputs.push_back(result);
      }
    }
    absorbBookkeeping(request_.regions);
    for (Region& region : request_.regions) completeBorder(region);
    return absl::OkStatus();
  }

  absl::Status findSingles() {
    const Plugin::Names aliases = plugin_.alias.value_or(Plugin::Names());
    for (const Graph* graph : model_.graphs(false)) {
      for (Node* node : graph->nodes()) {
        const auto covers = [&](std::string_view type) { return operators_.names().covers(type, node->op()); };
        if (node->body() || (!covers(plugin_.opType) && std::none_of(aliases.begin(), aliases.end(), covers))) continue;
        // The body still calls the original, so the new operator cannot share its domain.
        if (covers(plugin_.opType)) request_.op = operators_.names().plainName(plugin_.opType);
        completeBorder(request_.regions.emplace_back(Region{{node}, {}, presentResults(*node)}));
      }
    }
    return absl::OkStatus();
  }

  OpInfos infosOf(size_t index) {
    const Region& region = request_.regions[index];
    GraphFacts& facts = context_.facts.of(region.members[0]->graph());
    OpInfos infos;
    if (!plugin_.patternNodes) {
      for (const Node* member : region.members)
        infos.append(std::string(member->label()), describeForPlugin(*member, facts));
      return infos;
    }
    for (const Node* node : patternNodes_[index])
      infos.append((*plugin_.patternNodes)[infos.size()].nickname, describeForPlugin(*node, facts));
    return infos;
  }

  absl::Status consult(Region& region, const OpInfos& infos) {
    ops_.push_back(plugin_.create ? plugin_.create(operators_.traits().framework, infos)
                                  : std::make_unique<ParserOp>());
    if (!ops_.back()) return invalid("it made no operator");
    ParserOp& op = *ops_.back();
    GM_RETURN_IF_ERROR(within("inferShape", inferTypes(op, region)));
    if (request_.layout == Layout::Nhwc) GM_RETURN_IF_ERROR(within("nchwToNhwc", op.nchwToNhwc()));
    if (const std::optional<int64_t> wanted = context_.options.batch) {
      GM_RETURN_IF_ERROR(context_.batchSize.status());
      GM_RETURN_IF_ERROR(within("multiBatchTransform", op.multiBatchTransform(*context_.batchSize, *wanted)));
    }
    GM_ASSIGN_OR_RETURN(region.parameters, argumentsFrom(op, scratch_));
    return absl::OkStatus();
  }

  absl::Status inferTypes(ParserOp& op, const Region& region) {
    std::vector<Type> inputs;
    inputs.reserve(region.inputs.size());
    for (const Value* input : region.inputs)
      inputs.push_back(request_.types.contains(input) ? request_.types.at(input) : input->type());
    const absl::StatusOr<std::vector<Type>> types = op.inferShape(inputs);
    if (!types.ok()) return absl::IsUnimplemented(types.status()) ? absl::OkStatus() : types.status();
    if (types->size() != region.outputs.size())
      return invalid("it gives ", counted(types->size(), "type"), " for ", counted(region.outputs.size(), "output"));
    for (size_t i = 0; i < types->size(); ++i) {
      const Value* output = region.outputs[i];
      if (typesConflict(output->type(), (*types)[i])) {
        return invalid("it gives ", printable((*types)[i].toString()), " for ", quote(output->name()), ", which is ",
                       printable(output->type().toString()));
      }
      // Such a file's own types are complete, and the rest of the program is written in their symbols.
      if (operators_.semantics().recordsAllTypes(model_.info())) continue;
      if (Type type = refined(output->type(), (*types)[i]); type != output->type())
        request_.types[output] = std::move(type);
    }
    return absl::OkStatus();
  }

  const Plugin& plugin_;
  PluginContext& context_;
  Model& model_;
  Operators& operators_;
  MergeRequest request_;
  std::vector<std::vector<const Node*>> patternNodes_;  // For each region.
  std::vector<std::unique_ptr<ParserOp>> ops_;          // The regions' parameters point into them.
  Scratch scratch_;
};

}  // namespace

absl::StatusOr<std::vector<Type>> ParserOp::inferShape(const std::vector<Type>& /*inputs*/) {
  return absl::UnimplementedError("not implemented");
}

absl::Status ParserOp::nchwToNhwc() { return absl::UnimplementedError("not implemented"); }

absl::Status ParserOp::multiBatchTransform(int64_t /*originBatchSize*/, int64_t /*newBatchSize*/) {
  return absl::UnimplementedError("not implemented");
}

PluginContext::PluginContext(const std::vector<Plugin>& allPlugins, Model& target, const PluginOptions& given)
    : plugins(allPlugins),
      model(target),
      options(given),
      facts(target),
      names(target, startsAndEndsOf(allPlugins)),
      batchSize(batchSizeOf(target)) {}

absl::StatusOr<PluginReport> runPlugin(const Plugin& plugin, PluginContext& context) {
  return PluginRun(plugin, context).run();
}

}  // namespace graphmatch
