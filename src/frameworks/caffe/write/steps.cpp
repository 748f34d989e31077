#include "frameworks/caffe/write/steps.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/failure.h"
#include "dialect/binding.h"
#include "dialect/effects.h"
#include "frameworks/caffe/dialect/blobs.h"
#include "frameworks/caffe/dialect/in_place.h"
#include "frameworks/caffe/file/params.h"
#include "graphmatch/base/messages.h"
#include "ir/waiting.h"

namespace graphmatch::caffe {
namespace {

using ValueList = std::vector<const Value*>;

void checkHoldsFloats(const StepBlob& blob) {
  if (blob.tensor && blob.tensor->dtype != DType::F32) fail("a blob holds f32, not ", nameOf(blob.tensor->dtype));
}

class StepLister {
 public:
  StepLister(const SourceFile& file, bool keepsInputs) : file_(file), keepsInputs_(keepsInputs) {}

  std::vector<Step> list(const Graph& graph) {
    for (const Value* output : graph.outputs()) provide(output);
    for (const Node* node : graph.nodes()) {
      inContext([&] { return quote(node->label()); }, [&] { addNode(*node); });
    }
    return std::move(steps_);
  }

 private:
  const Value* resolve(const Value* value) const {
    for (auto found = outer_.find(value); found != outer_.end(); found = outer_.find(value)) value = found->second;
    return value;
  }

  bool isOfParameterLayer(const Value& weight) const {
    const ReadLayer* layer = file_.layerOf(weight.source());
    return layer && layer->text->type == "Parameter";
  }

  bool mayBeBlob(const Value* value) const { return value->isWeight() && !isOfParameterLayer(*value); }

  Step startStep(std::string_view type, std::string_view source) const {
    Step step{.type = type, .origin = file_.layerOf(source)};
    if (!step.origin) return step;
    step.selection = step.origin->selection;
    step.patchesOrigin = step.origin->text->type == type && !step.origin->isStandIn;
    return step;
  }

  /// A weight that is read as a bottom needs a layer that gives it.
  void provide(const Value* value) {
    if (!value->isWeight() || !provided_.insert(value).second) return;
    Step step = startStep("Parameter", isOfParameterLayer(*value) ? value->source() : "");
    step.tops = {value};
    step.blobs = {{value, value->stored().tensor}};
    checkHoldsFloats(step.blobs[0]);
    steps_.push_back(std::move(step));
  }

  void addNode(const Node& node) {
    std::vector<Step> group;
    if (node.body()) {
      addMembers(node, group);
      group.push_back(standInFor(node, group));
    } else {
      group.push_back(stepOf(node));
    }
    for (const Step& step : group) std::ranges::for_each(step.bottoms, [&](const Value* bottom) { provide(bottom); });
    for (const Step& step : group) std::ranges::for_each(step.blobs, checkHoldsFloats);
    std::ranges::move(group, std::back_inserter(steps_));
  }

  /// A stage cannot hold another, so a merged operator within a body gives only its members.
  void addMembers(const Node& merged, std::vector<Step>& members) {
    const Graph& body = *merged.body();
    const std::vector<Value*> inputs = body.inputs();
    for (size_t i = 0; i < std::min(inputs.size(), merged.operands().size()); ++i)
      outer_[inputs[i]] = merged.operands()[i];
    if (body.outputs().size() != merged.results().size()) fail("its body has another number of outputs");
    for (const Value* result : merged.results()) {
      const Value* output = body.outputs()[result->index()];
      if (output->role() != Role::Result || !outer_.emplace(output, result).second)
        fail("each of its results must be computed by a layer of its body");
    }
    for (const Node* node : body.nodes()) {
      if (node->body()) {
        addMembers(*node, members);
        continue;
      }
      members.push_back(stepOf(*node));
      members.back().role = Step::Role::Member;
    }
  }

  Step standInFor(const Node& merged, const std::vector<Step>& members) {
    if (members.empty()) fail("its body is empty");
    if (std::ranges::count(file_.net.inference.stages, kMergedStage) > 0)
      fail("the file sets the stage ", quote(kMergedStage), ", which would hide the body");
    Step step = startStep(merged.op(), merged.source());
    step.role = Step::Role::StandIn;
    step.node = &merged;
    step.patchesOrigin = step.origin != nullptr;
    step.selection = members[0].selection;
    absl::flat_hash_set<const Value*> bottoms;
    absl::flat_hash_set<const Value*> blobs;
    for (const Step& member : members) {
      if (member.selection != step.selection) fail("the layers of its body belong to different phases or stages");
      bottoms.insert(member.bottoms.begin(), member.bottoms.end());
      for (const StepBlob& blob : member.blobs) blobs.insert(blob.value);
    }
    absl::flat_hash_set<const Value*> listed;
    for (const Value* operand : merged.operands()) {
      const bool isBottom = bottoms.contains(operand);
      if (isBottom && listed.insert(operand).second) step.bottoms.push_back(operand);
      if (!isBottom && !blobs.contains(operand) && operand->isWeight())
        step.blobs.push_back({operand, operand->stored().tensor});
    }
    step.tops.assign(merged.results().begin(), merged.results().end());
    addParams(merged, step);
    return step;
  }

  Step stepOf(const Node& node) const {
    if (node.hasSubgraphs() || !waitsOf(node).empty()) fail("a layer can neither hold a graph nor wait for a value");
    if (node.op() == "Input" || node.op() == "Parameter") fail("such a layer is an input or a weight, and no call");
    Step step = startStep(node.op(), node.origin().metadata);
    step.node = &node;
    for (const Value* result : node.results()) step.tops.push_back(resolve(result));

    const ValueList operands = positionalOperandsOf(node);
    const bool isStock = stockSignature(node.op()) != nullptr;
    const BlobLayout* layout = blobLayoutOf(node.op());
    for (size_t position = 0; position < operands.size(); ++position) {
      const Value* operand = operands[position];
      const bool isBlob = layout ? isBlobAt(node, *layout, position, operand)
                                 : mayBeBlob(operand) && (!isStock || isFurtherBlob(step, operand));
      if (isBlob && !operand->isWeight()) fail("its operand ", quote(operand->name()), " must be a weight");
      if (isBlob) {
        step.blobs.push_back({operand, operand->stored().tensor});
      } else {
        step.bottoms.push_back(operand);
      }
    }
    if (const Term* more = layout ? node.argument(kMoreInputs) : nullptr) {
      for (const Term& item : more->items()) {
        if (item.asValue()) step.bottoms.push_back(resolve(item.asValue()));
      }
    }
    addParams(node, step);
    if (layout) checkBlobsOf(step, *layout, operands.size());
    return step;
  }

  /// Whether a fork gave that weight to a stock layer that has none.
  static bool isFurtherBlob(const Step& step, const Value* weight) {
    return step.patchesOrigin && weight->source().data() == step.origin->text->field.body().data();
  }

  bool isBlobAt(const Node& node, const BlobLayout& layout, size_t position, const Value* operand) const {
    if (position != 1 || !layout.firstMayBeBottom) return position > 0;
    // As a blob, it gets its rank from `num_axes`.
    const int64_t rank = node.argument("num_axes") ? node.argument("num_axes")->asInt() : 1;
    const std::optional<Shape>& shape = operand->type().shape;
    const bool isItsOwn = operand->source().data() == node.origin().metadata.data() && !operand->source().empty();
    return mayBeBlob(operand) && (isItsOwn || !shape || rank == -1 || rank == std::ssize(*shape));
  }

  ValueList positionalOperandsOf(const Node& node) const {
    ValueList operands;
    for (const Argument& argument : node.arguments()) {
      if (argument.passing == Passing::Keyword) continue;
      forEachLeaf(argument.term, [&](const Term& leaf) {
        if (!leaf.asValue() && !leaf.isNone()) fail("a param of a layer needs a name");
        if (leaf.asValue()) operands.push_back(resolve(leaf.asValue()));
      });
    }
    return operands;
  }

  /// A tensor becomes a blob after the others, and the param `NAME_blob` tells which.
  static void addParams(const Node& node, Step& step) {
    for (const Argument& argument : node.arguments()) {
      if (argument.passing != Passing::Keyword || argument.term.isNone()) continue;
      const bool isMoreInputs =
          argument.name == kMoreInputs && !tensorsIn(argument.term).empty() && blobLayoutOf(node.op());
      if (argument.name == kInPlace || isMoreInputs) continue;
      if (!argument.term.asTensor()) {
        step.params.push_back(argument);
        continue;
      }
      const std::string_view name = node.graph().model().intern(cat(argument.name, "_blob"));
      step.params.push_back(Argument::keyword(name, Term::integer(std::ssize(step.blobs))));
      step.blobs.push_back({nullptr, argument.term.asTensor()});
    }
  }

  /// Caffe would abort on loading blobs that do not fit.
  void checkBlobsOf(const Step& step, const BlobLayout& layout, size_t operands) const {
    const Node& node = *step.node;
    const Signature& signature = *stockSignature(node.op());
    const auto isKeyword = [](const Argument* extra) { return extra->passing == Passing::Keyword; };
    if (std::ranges::any_of(bindArguments(signature, node.arguments()).extra, isKeyword)) return;
    if (operands < 1 + layout.count || operands > 1 + layout.count + (layout.biasByDefault ? 1 : 0))
      fail(node.op(), " cannot take ", counted(operands, "operand"));
    const size_t first = operands - step.blobs.size();
    for (size_t i = 0; i < step.blobs.size(); ++i) {
      const bool isAsRead =
          step.patchesOrigin && i < step.origin->blobs.size() && step.origin->blobs[i].isHeldBy(*step.blobs[i].value);
      const bool fitsAsBefore = isAsRead && !node.source().empty() && (keepsInputs_ || !step.blobs[i].hasData());
      if (!fitsAsBefore) checkBlobShape(node, signature, first + i, step.blobs[i].value->type());
    }
  }

  const SourceFile& file_;
  bool keepsInputs_;
  std::vector<Step> steps_;
  absl::flat_hash_map<const Value*, const Value*> outer_;  // For the inputs and the outputs of bodies.
  absl::flat_hash_set<const Value*> provided_;
};

}  // namespace

std::string Step::label() const {
  if (node) return quote(node->label());
  return quote(tops.empty() ? std::string_view(name) : tops[0]->name());
}

std::vector<Step> stepsOf(const Graph& graph, const SourceFile& file, bool keepsInputs) {
  return StepLister(file, keepsInputs).list(graph);
}

}  // namespace graphmatch::caffe
