#include <algorithm>

#include "base/log.h"
#include "base/status.h"
#include "base/string_map.h"
#include "subgraph/border.h"
#include "subgraph/bounds.h"
#include "subgraph/caveats.h"

namespace graphmatch {
namespace {

using Tie = Dependencies::Tie;
using ValueSet = absl::flat_hash_set<const Value*>;

bool updatesWeight(const Argument& output) {
  return output.name.starts_with("buffer_mutation:") || output.name.starts_with("parameter_mutation:");
}

/// Decides what stays of the main graph, and only then cuts.
class Extractor {
 public:
  explicit Extractor(Model& model)
      : graph_(model.graph()), operators_(model), facts_(graph_, operators_), dependencies_(graph_, facts_) {}

  absl::Status plan(ResolvedBounds bounds) {
    GM_ASSIGN_OR_RETURN(region_, regionWithin(bounds, dependencies_, Tie::Write));
    ValueSet listed;
    std::erase_if(region_.outputs, [&](const Value* output) { return !listed.insert(output).second; });
    if (region_.outputs.empty()) return invalid("the ends have no results");
    if (Bound writers = writersOfGraphOutputs(); !writers.hits.empty()) {
      bounds.ends.push_back(std::move(writers));
      GM_ASSIGN_OR_RETURN(Region wider, regionWithin(bounds, dependencies_, Tie::Write));
      region_.members = std::move(wider.members);
    }
    kept_.insert(region_.members.begin(), region_.members.end());
    if (bounds.starts.empty()) region_.inputs = graph_.inputs();
    findInputs();
    GM_RETURN_IF_ERROR(checkWrites());
    deriveSizes();
    keepAssertions();
    GM_RETURN_IF_ERROR(checkInterface());
    GM_RETURN_IF_ERROR(checkStorageReaders());
    if (!bounds.starts.empty()) addSideOutputs();
    warnOfLostWrites(region_, kept_, facts_);
    return absl::OkStatus();
  }

  Region commit() {
    graph_.setArguments(graph_.returnNode(), newOutputs());
    std::vector<const Value*> newInputs;
    for (Value*& input : region_.inputs) {
      if (input->role() == Role::Result) {
        input = standIn(input, graph_.addInput({input->name(), inputTypeOf(*input)}));
        newInputs.push_back(input);
      } else {
        graph_.move(input->producer(), nullptr);
      }
    }
    for (const Size& size : sizes_) standIn(size.value, measure(size));
    for (Node* node = graph_.lastNode(); node;) {
      Node* dropped = std::exchange(node, node->previous());
      if (!kept_.contains(dropped)) graph_.erase(dropped);
    }
    for (const Value* input : graph_.inputs()) {
      if (input->useCount() == 0) graph_.erase(input->producer());
    }
    GraphFacts cutFacts(graph_, operators_);
    for (const Value* input : newInputs) warnOfDemands(*input, cutFacts);
    region_.members.assign(graph_.nodes().begin(), graph_.nodes().end());
    return std::move(region_);
  }

 private:
  /// An outside number that is also the size of an axis of an input.
  struct Size {
    Value* value;
    size_t input;
    int64_t axis;
  };

  bool isKept(const Value* value) const { return kept_.contains(value->producer()); }

  /// A graph output is what the caller gets, after all writes to it. Any other end is as its node leaves it.
  Bound writersOfGraphOutputs() {
    const ValueSet graphOutputs(graph_.outputs().begin(), graph_.outputs().end());
    absl::flat_hash_set<size_t> storages;
    Bound writers{.isSeveral = true};
    for (const Value* output : region_.outputs) {
      if (!graphOutputs.contains(output) || !facts_.isWritten(output)) continue;
      storages.insert(facts_.storageOf(output));
      finalOutputs_.insert(output);
      writers.hits.push_back({output->producer(), nullptr});
    }
    for (Node* node : graph_.nodes()) {
      for (const Value* target : operators_.effectsOf(*node).written) {
        if (storages.contains(facts_.storageOf(target))) writers.hits.push_back({node, nullptr});
      }
    }
    return writers;
  }

  /// An outside value that does not depend on the model's inputs, when a member reads it, is computed as before. The
  /// others become inputs.
  void findInputs() {
    NodeSet constant;
    absl::flat_hash_set<size_t> spoilt;
    const auto isConstant = [&](const Value* value) {
      const bool fromCaller = value->role() == Role::Input || value->role() == Role::Literal;
      if (value->role() != Role::Result) return !fromCaller;
      return constant.contains(value->producer()) && !spoilt.contains(facts_.storageOf(value));
    };
    const auto isUnspoilt = [&](const Value* value) {
      return isConstant(value) && !spoilt.contains(facts_.storageOf(value));
    };
    ValueSet cut;
    std::vector<const Node*> pending;
    for (const Node* node : graph_.nodes()) {
      if (!kept_.contains(node)) {
        const Effects effects = operators_.effectsOf(*node);
        if (!effects.random && std::all_of(node->operands().begin(), node->operands().end(), isUnspoilt)) {
          constant.insert(node);
        } else {
          for (const Value* target : effects.written) spoilt.insert(facts_.storageOf(target));
        }
        continue;
      }
      pending.push_back(node);
      for (Value* operand : node->operands()) {
        if (isKept(operand)) continue;
        if (operand->isWeight() && !isUnspoilt(operand)) staleWeight_ = operand;
        if (!isConstant(operand) && cut.insert(operand).second) region_.inputs.push_back(operand);
      }
    }
    ValueSet listed;
    std::erase_if(region_.inputs,
                  [&](const Value* value) { return !cut.contains(value) || !listed.insert(value).second; });
    keepConstants(std::move(pending), constant, cut);
  }

  /// Keeps the constant nodes that `pending` need. What a `cut` value holds is the caller's business.
  void keepConstants(std::vector<const Node*> pending, const NodeSet& constant, const ValueSet& cut) {
    absl::flat_hash_set<size_t> given;
    for (const Value* value : cut) {
      if (facts_.isWritten(value)) given.insert(facts_.storageOf(value));
    }
    const auto isGiven = [&](const Value* value) { return given.contains(facts_.storageOf(value)); };
    const auto keep = [&](const Node* node) {
      if (constant.contains(node) && kept_.insert(node).second) pending.push_back(node);
    };
    while (!pending.empty()) {
      const Node* node = pending.back();
      pending.pop_back();
      for (const Value* operand : node->operands()) {
        if (!cut.contains(operand)) keep(operand->producer());
      }
      dependencies_.forEachBefore(*node, Tie::Write, [&](const Node* earlier) {
        const Effects effects = operators_.effectsOf(*earlier);
        if (!std::all_of(effects.written.begin(), effects.written.end(), isGiven)) keep(earlier);
      });
    }
  }

  /// The inputs arrive as separate tensors, and the outputs are read after the last node.
  absl::Status checkWrites() {
    if (staleWeight_) return invalid("a node before the starts writes to the weight ", quote(staleWeight_->name()));
    const GraphFacts::NodeFilter isDropped = [&](const Node* node) { return !kept_.contains(node); };
    for (const Value* output : region_.outputs) {
      const Node* writer = facts_.writerBetween(output, output->producer()->order(), UINT64_MAX, isDropped);
      if (!writer || finalOutputs_.contains(output)) continue;
      return invalid(quote(writer->label()), " overwrites the end ", quote(output->name()),
                     " in place; end there instead");
    }
    absl::flat_hash_map<size_t, const Value*> inputWith;
    for (const Value* input : region_.inputs) {
      if (input->role() == Role::Result && facts_.isWritten(input)) inputWith.emplace(facts_.storageOf(input), input);
    }
    const NodeSet members(region_.members.begin(), region_.members.end());
    for (const Node* member : region_.members) {
      for (const Value* operand : member->operands()) {
        const auto twin = inputWith.find(facts_.storageOf(operand));
        if (twin == inputWith.end() || twin->second == operand || members.contains(operand->producer())) continue;
        const Node* writer = facts_.writerBetween(operand, 0, UINT64_MAX, isDropped);
        if (!writer) continue;
        return invalid(quote(twin->second->name()), " and ", quote(operand->name()),
                       " would be separate, but share the storage that ", quote(writer->label()),
                       " writes to; start earlier");
      }
    }
    return absl::OkStatus();
  }

  /// Some operators address the storage behind a view, which an input no longer has.
  absl::Status checkStorageReaders() {
    absl::flat_hash_map<size_t, const Value*> viewWith;
    for (const Value* input : region_.inputs) {
      const bool isView = input->role() == Role::Result && !operators_.effectsOf(*input->producer()).aliased.empty();
      if (isView) viewWith.emplace(facts_.storageOf(input), input);
    }
    for (const Node* member : region_.members) {
      const Signature* signature = operators_.signatureOf(*member);
      if (!signature || !signature->readsStorage || member->operands().empty()) continue;
      const auto view = viewWith.find(facts_.storageOf(member->operands()[0]));
      if (view == viewWith.end()) continue;
      return invalid(quote(member->label()), " reads the storage behind the view ", quote(view->second->name()),
                     "; start before that view");
    }
    return absl::OkStatus();
  }

  /// Spares the caller the sizes that the tensors tell, and arithmetic on sizes.
  void deriveSizes() {
    const auto isComputed = [](const Value* value) { return isNumber(value) && value->role() == Role::Result; };
    std::vector<Value*> numbers;
    std::copy_if(region_.inputs.begin(), region_.inputs.end(), std::back_inserter(numbers), isComputed);
    ValueSet seen(region_.inputs.begin(), region_.inputs.end());
    std::erase_if(region_.inputs, isComputed);
    ViewMap<Size> axes;
    for (size_t input = 0; input < region_.inputs.size(); ++input) {
      const std::optional<Shape>& shape = region_.inputs[input]->type().shape;
      for (int64_t axis = 0; shape && axis < std::ssize(*shape); ++axis) {
        if (!(*shape)[axis].isSymbolic() || !semantics().sizeOf(region_.inputs[input], axis)) continue;
        axes.emplace((*shape)[axis].expression(), Size{nullptr, input, axis});
      }
    }
    for (size_t i = 0; i < numbers.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      Value* number = numbers[i];
      const Node& producer = *number->producer();
      const bool mayBeSize = isComputed(number) && number->type().kind == Type::Kind::Int;
      if (const auto axis = axes.find(number->type().scalar.expression()); axis != axes.end() && mayBeSize) {
        sizes_.push_back({number, axis->second.input, axis->second.axis});
      } else if (isBookkeeping(producer) &&
                 std::all_of(producer.operands().begin(), producer.operands().end(), isNumber)) {
        kept_.insert(&producer);
        std::copy_if(producer.operands().begin(), producer.operands().end(), std::back_inserter(numbers),
                     [&](const Value* operand) { return !isKept(operand) && seen.insert(operand).second; });
      } else {
        region_.inputs.push_back(number);
      }
    }
  }

  /// They also tell the framework the ranges of sizes that depend on data.
  void keepAssertions() {
    NodeSet computable;
    const auto isAtHand = [&](const Value* value) { return isKept(value) || computable.contains(value->producer()); };
    for (const Node* node : graph_.nodes()) {
      if (isBookkeeping(*node) && std::all_of(node->operands().begin(), node->operands().end(), isAtHand))
        computable.insert(node);
    }
    for (const Node* node = graph_.lastNode(); node; node = node->previous()) {
      if (!computable.contains(node) || (!kept_.contains(node) && !presentResults(*node).empty())) continue;
      kept_.insert(node);
      for (const Value* operand : node->operands()) kept_.insert(operand->producer());
    }
  }

  absl::Status checkInterface() const {
    for (const Value* input : graph_.inputs()) {
      const auto stays = [&](const Use* use) { return kept_.contains(use->user()); };
      if (input->role() == Role::Token && std::any_of(input->uses().begin(), input->uses().end(), stays))
        return invalid("the region has operators that an effect token orders, and cannot be cut out");
    }
    for (const Value* input : region_.inputs) {
      const absl::Status fault = input->role() == Role::Result ? semantics().checkAsInput(*input) : absl::OkStatus();
      if (!fault.ok()) return invalid(messageOf(fault), isNumber(input) ? "; make it a start" : "");
    }
    for (const Value* output : region_.outputs) {
      const absl::Status fault = output->role() == Role::Result ? semantics().checkAsOutput(*output) : absl::OkStatus();
      if (!fault.ok()) return invalid(messageOf(fault), "; choose another end");
    }
    return absl::OkStatus();
  }

  /// What else the rest of the model needs from the region follows the ends, as it does for a merged operator.
  void addSideOutputs() {
    ValueSet returned;
    for (const Argument& output : graph_.returnNode()->arguments()) {
      if (!updatesWeight(output)) forEachLeaf(output.term, [&](const Term& leaf) { returned.insert(leaf.asValue()); });
    }
    const GraphFacts::NodeFilter isDropped = [&](const Node* node) { return !kept_.contains(node); };
    ValueSet listed(region_.outputs.begin(), region_.outputs.end());
    for (const Use* use : outsideUses(region_)) {
      Value* value = use->value();
      if (listed.contains(value) || (use->user() == graph_.returnNode() && !returned.contains(value))) continue;
      if (const Node* writer = facts_.writerBetween(value, use->user()->order(), UINT64_MAX, isDropped)) {
        warn(quote(use->user()->label()), " reads ", quote(value->name()), " before ", quote(writer->label()),
             " overwrites it, so no output gives what it reads");
        continue;
      }
      listed.insert(value);
      if (const absl::Status fault = semantics().checkAsOutput(*value); fault.ok()) {
        region_.outputs.push_back(value);
      } else {
        warn(quote(value->name()), " is used outside the region, but ", messageOf(fault));
      }
    }
  }

  /// The ends, after the updates of buffers that the region still reads and computes.
  std::vector<Argument> newOutputs() {
    std::vector<Argument> outputs;
    ViewMap<const Value*> updates;
    const GraphFacts::NodeFilter stays = [&](const Node* node) { return kept_.contains(node); };
    for (const Value* weight : graph_.inputs()) {
      const auto reads = [&](const Use* use) { return stays(use->user()); };
      if (!weight->isWeight() || std::none_of(weight->uses().begin(), weight->uses().end(), reads)) continue;
      updates.emplace(weight->stored().key, weight);
      if (facts_.writerBetween(weight, 0, UINT64_MAX, stays)) warnOfLostUpdate(*weight);
    }
    for (const Argument& output : graph_.returnNode()->arguments()) {
      if (!updatesWeight(output)) continue;
      const auto weight = updates.find(output.name.substr(output.name.find(':') + 1));
      if (weight == updates.end()) continue;
      if (output.term.asValue() && isKept(output.term.asValue())) {
        outputs.push_back(output);
      } else {
        warnOfLostUpdate(*weight->second);
      }
    }
    for (Value* output : region_.outputs) outputs.push_back(Argument::positional(output));
    return outputs;
  }

  static void warnOfLostUpdate(const Value& weight) {
    warn(quote(weight.stored().key), " is updated outside the region, so the extracted model leaves it as it is");
  }

  const Type* inputTypeOf(const Value& value) const {
    Type type = value.type();
    type.storageOffset = 0;
    type.requiresGrad = false;
    return graph_.model().intern(type);
  }

  const Semantics& semantics() const { return operators_.semantics(); }

  Value* measure(const Size& size) {
    const CallForm call = semantics().sizeOf(region_.inputs[size.input], size.axis).value();
    const ValueSpec result{size.value->name(), &size.value->type()};
    Node* node = graph_.draft({.op = call.op,
                               .arguments = call.arguments,
                               .results = {&result, 1},
                               .origin = &size.value->producer()->origin()});
    graph_.insert(node, graph_.firstNode());
    kept_.insert(node);
    return node->result();
  }

  Value* standIn(Value* old, Value* replacement) {
    graph_.replaceAllUses(old, replacement);
    return replacement;
  }

  Graph& graph_;
  Operators operators_;
  GraphFacts facts_;
  Dependencies dependencies_;
  Region region_;
  NodeSet kept_;
  ValueSet finalOutputs_;
  std::vector<Size> sizes_;
  const Value* staleWeight_ = nullptr;
};

}  // namespace

absl::StatusOr<Region> extractRegion(Model& model, const Bounds& bounds) {
  GM_ASSIGN_OR_RETURN(std::vector<ResolvedBounds> places, resolveBounds(model, bounds));
  if (places[0].graph != &model.graph())
    return invalid("the region is in a nested graph; only the main one can be cut");
  Extractor extractor(model);
  GM_RETURN_IF_ERROR(extractor.plan(std::move(places[0])));
  return extractor.commit();
}

}  // namespace graphmatch
