#include "frameworks/caffe/write/blob_names.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/failure.h"
#include "frameworks/caffe/dialect/in_place.h"
#include "frameworks/caffe/file/params.h"
#include "frameworks/caffe/file/shared_storage.h"
#include "graphmatch/base/messages.h"
#include "ir/names.h"
#include "ir/waiting.h"

namespace graphmatch::caffe {
namespace {

/// A blob is a chain of values, each computed in the place of the one before. It goes by the first.
class BlobNamer {
 public:
  BlobNamer(const Graph& graph, std::vector<Step>& steps, const ViewSet& taken)
      : graph_(graph), steps_(steps), taken_(taken), outputs_(readOperandsOf(*graph.returnNode())) {}

  BlobNames name() {
    countReads();
    findChains();
    nameChains();
    BlobNames names;
    for (const Value* value : values_) names[value] = nameOf(value);
    for (Step& step : steps_) {
      for (const Value* bottom : step.bottoms) step.bottomNames.push_back(nameOf(bottom));
      for (const Value* top : step.tops) step.topNames.push_back(nameOf(top));
    }
    addHelpers();
    return names;
  }

 private:
  const Value* chainOf(const Value* value) const {
    const auto found = chains_.find(value);
    return found == chains_.end() ? value : found->second;
  }

  const std::string& nameOf(const Value* value) const { return names_.at(chainOf(value)); }

  void countReads() {
    for (const Value* input : graph_.inputs()) {
      if (!input->isWeight()) values_.push_back(input);
    }
    for (size_t position = 0; position < steps_.size(); ++position) {
      const Step& step = steps_[position];
      for (const Value* top : step.tops) producers_[top] = position;
      if (step.role == Step::Role::StandIn) continue;
      values_.insert(values_.end(), step.tops.begin(), step.tops.end());
      for (const Value* bottom : step.bottoms) {
        ++reads_[bottom];
        storage_.noteRead(bottom, position);
      }
    }
    for (const Value* output : outputs_) {
      isOutput_.insert(output);
      storage_.noteRead(output, SharedStorage::kAfterAll);
    }
  }

  static bool mayWorkInPlace(const Step& step, size_t top) {
    if (step.patchesOrigin && top < step.origin->text->tops.size() && step.origin->text->isInPlace(top)) return true;
    const Signature* signature = stockSignature(step.type);
    return top == 0 && signature && signature->find(kInPlace);
  }

  /// In its stage, the stand-in has to work in place too, which takes the same position among bottoms and tops.
  static bool suitsStandIn(const Step* standIn, const Value* bottom) {
    if (!standIn || std::ranges::count(standIn->bottoms, bottom) == 0) return true;
    return standIn->tops.size() == 1 && standIn->bottoms[0] == bottom;
  }

  /// A top that has the name of its bottom works in place where it can. Caffe allows that only for the one reader.
  bool worksInPlace(const Step& step, size_t top, size_t position) {
    const bool isDemanded = top == 0 && step.node && writesVisibly(*step.node);
    const Value* bottom = top < step.bottoms.size() ? step.bottoms[top] : nullptr;
    const bool isOnlyReader = bottom && reads_[bottom] == 1 && !isOutput_.contains(bottom);
    if (isDemanded && !isOnlyReader)
      fail(step.label(), " must work in place, which Caffe allows only for the one reader of a blob");
    if (isDemanded) return true;
    return isOnlyReader && bottom->name() == step.tops[top]->name() && mayWorkInPlace(step, top) &&
           !storage_.isNeededAfter(bottom, position);
  }

  void findChains() {
    std::vector<const Step*> standIns(steps_.size() + 1);  // For each member, that of its merged operator.
    for (size_t position = steps_.size(); position-- > 0;) {
      const Step& step = steps_[position];
      if (step.role != Step::Role::Plain)
        standIns[position] = step.role == Step::Role::Member ? standIns[position + 1] : &step;
    }
    for (size_t position = 0; position < steps_.size(); ++position) {
      const Step& step = steps_[position];
      if (step.role == Step::Role::StandIn) continue;
      for (size_t top = 0; top < step.tops.size(); ++top) {
        if (worksInPlace(step, top, position) && suitsStandIn(standIns[position], step.bottoms[top])) {
          chains_[step.tops[top]] = chainOf(step.bottoms[top]);
          storage_.share(step.tops[top], step.bottoms[top]);
        } else if (step.node && givesViews(*step.node) && !step.bottoms.empty()) {
          storage_.share(step.tops[top], step.bottoms[0]);
        }
      }
    }
  }

  std::string freshName(std::string_view hint) {
    std::string name = unique_.claim(hint.empty() ? "blob" : hint);
    while (taken_.contains(name)) name = unique_.claim(hint);
    return name;
  }

  void offerOwnName(const Value* value) {
    const bool isFree = !names_.contains(chainOf(value)) && !value->name().empty();
    if (isFree && unique_.reserve(value->name())) names_[chainOf(value)] = value->name();
  }

  bool needsCopy(const Value* output) const { return reads_.contains(output) && reads_.at(output) > 0; }

  /// Of the blobs that want one name, the last gets it, since that is what the name gave after a run.
  void nameChains() {
    const std::span<Value* const> pins = awaitedBy(*graph_.returnNode());
    for (const Value* value : values_) {
      if (value->role() != Role::Result && !value->isWeight()) offerOwnName(value);
    }
    for (const Value* pin : pins) offerOwnName(pin);
    for (const Value* output : outputs_) {
      if (!needsCopy(output)) offerOwnName(output);
    }
    for (const Value* output : outputs_) {
      if (needsCopy(output) && !copies_.contains(output)) copies_[output] = unique_.claim(output->name());
    }
    std::for_each(values_.rbegin(), values_.rend(), [&](const Value* value) {
      if (!value->edited() || !taken_.contains(value->name())) offerOwnName(value);
    });
    for (const Value* value : values_) {
      if (!names_.contains(chainOf(value))) names_[chainOf(value)] = freshName(value->name());
    }
  }

  void addHelper(const Value* value, std::string_view type, std::vector<std::string> tops) {
    Step helper{.role = Step::Role::Helper, .type = type, .bottomNames = {nameOf(value)}, .topNames = std::move(tops)};
    helper.name = cat(kHelperPrefix, helper.topNames.empty() ? "unused/" : "output/", nameOf(value));
    if (const auto found = producers_.find(value); found != producers_.end()) {
      const Step& producer = steps_[found->second];
      helper.selection = producer.role == Step::Role::Member ? producer.selection.asMember() : producer.selection;
    }
    steps_.push_back(std::move(helper));
  }

  void addHelpers() {
    for (const Value* value : values_) {
      if (copies_.contains(value)) addHelper(value, "Split", {copies_[value]});
      if (reads_[value] == 0 && !isOutput_.contains(value)) addHelper(value, "Silence", {});
    }
  }

  const Graph& graph_;
  std::vector<Step>& steps_;
  const ViewSet& taken_;
  std::span<Value* const> outputs_;
  absl::flat_hash_set<const Value*> isOutput_;
  std::vector<const Value*> values_;  // All that are blobs, in order.
  absl::flat_hash_map<const Value*, size_t> reads_;
  absl::flat_hash_map<const Value*, size_t> producers_;  // A stand-in rather than its member.
  SharedStorage storage_;
  absl::flat_hash_map<const Value*, const Value*> chains_;
  UniqueNames unique_;
  BlobNames names_;
  BlobNames copies_;  // For each output that a layer reads too.
};

}  // namespace

BlobNames nameBlobs(const Graph& graph, std::vector<Step>& steps, const ViewSet& taken) {
  return BlobNamer(graph, steps, taken).name();
}

}  // namespace graphmatch::caffe
