#include "backend/part_checks.h"

#include <algorithm>

#include "analysis/results.h"
#include "base/failure.h"

namespace graphmatch {
namespace {

class WriteChecker {
 public:
  WriteChecker(const Stages& stages, GraphFacts& facts) : facts_(facts) {
    for (size_t stage = 0; stage < stages.inOrder.size(); ++stage) {
      for (const Node* call : stages.inOrder[stage].calls) stageOf_[call] = stage;
    }
  }

  /// A reader sees the writes of its own part and of the part that gives `value`, so no other part may write before it.
  void checkRead(const Value& value, const Node& reader) {
    if (!facts_.isWritten(&value)) return;
    const auto isSeen = [&](const Node* writer) {
      return areInOnePart(writer, &reader) || areInOnePart(writer, value.producer());
    };
    // What a run leaves in a weight, the next one reads.
    const uint64_t end = value.isWeight() ? UINT64_MAX : reader.order();
    const Node* writer = facts_.writerBetween(&value, value.producer()->order(), end, isSeen);
    if (!writer) return;
    fail("the parts would not give the model's results: ", quote(writer->label()), " writes in place to ",
         quote(value.name()), ", which ", reader.isCall() ? quote(reader.label()) : "the caller",
         " reads in another part");
  }

  void checkState(const Node& call) {
    const auto isState = [](const Value* operand) {
      return operand->type().kind == Type::Kind::Other || (operand->isWeight() && !operand->constant());
    };
    if (!facts_.operators().effectsOf(call).stateful || std::ranges::none_of(call.operands(), isState)) return;
    if (!firstWithState_) firstWithState_ = &call;
    if (areInOnePart(firstWithState_, &call)) return;
    fail("the parts would not give the model's results: ", quote(firstWithState_->label()), " and ",
         quote(call.label()), " use the model's state, and are in different parts");
  }

  /// The part that computes the next content of a weight must be the only one to read it.
  void checkUpdate(const Value& weight, const Value* content) {
    for (const Use* use : weight.uses()) {
      if (content && areInOnePart(use->user(), content->producer())) continue;
      fail("the parts would not give the model's results: each run updates ", quote(weight.stored().key), ", which ",
           use->user()->isCall() ? quote(use->user()->label()) : "the caller", " reads in another part");
    }
  }

 private:
  bool areInOnePart(const Node* a, const Node* b) const {
    return stageOf_.contains(a) && stageOf_.contains(b) && stageOf_.at(a) == stageOf_.at(b);
  }

  GraphFacts& facts_;
  absl::flat_hash_map<const Node*, size_t> stageOf_;
  const Node* firstWithState_ = nullptr;
};

}  // namespace

void checkPartsShareNoWrites(const Stages& stages, GraphFacts& facts) {
  if (stages.inOrder.empty()) return;
  WriteChecker checker(stages, facts);
  for (const Stage& stage : stages.inOrder) {
    for (const Node* call : stage.calls) {
      checker.checkState(*call);
      for (const Value* operand : call->operands()) checker.checkRead(*operand, *call);
    }
  }
  const Graph& graph = stages.inOrder[0].calls[0]->graph();
  for (const Value* result : resultsOfGraph(graph)) checker.checkRead(*result, *graph.returnNode());
  ViewMap<const Value*> updates;
  for (const Argument& output : graph.returnNode()->arguments()) {
    if (const auto key = semanticsOf(graph).weightUpdatedBy(output)) updates.emplace(*key, output.term.asValue());
  }
  for (const Value* input : graph.inputs()) {
    const auto update = input->isWeight() ? updates.find(input->stored().key) : updates.end();
    if (update != updates.end()) checker.checkUpdate(*input, update->second);
  }
}

}  // namespace graphmatch
