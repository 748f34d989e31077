// Drops the data of large weights.
#include "analysis/model_facts.h"
#include "base/failure.h"
#include "base/log.h"
#include "edit/transaction.h"
#include "edit/weight_holders.h"
#include "graphmatch/edit/edit.h"
#include "ir/contents.h"

namespace graphmatch {
namespace {

struct Stripping {
  size_t count = 0;
  std::vector<absl::Status> refusals;
};

Stripping stripWeightsOf(Model& model) {
  const Semantics& semantics = semanticsOf(model.graph());
  Stripping stripping;
  ModelFacts facts(model);
  for (Value* holder : holdersOfData(model, true)) {
    const Tensor& content = *holder->stored().tensor;
    if (!content.storage || !isLargeWeight(content) || content.dtype == DType::String) continue;
    // What takes its place repeats one element, which cannot be written to.
    const bool isWritten = facts.of(holder->producer()->graph()).isWritten(holder);
    const absl::Status status =
        isWritten ? invalid("the model writes to ", quote(keyOrNameOf(*holder))) : semantics.strip(*holder);
    if (status.ok()) {
      ++stripping.count;
    } else {
      stripping.refusals.push_back(status);
    }
  }
  if (stripping.count == 0 && !stripping.refusals.empty()) failWith(stripping.refusals[0]);
  // What a nested graph knew of its operands no longer holds.
  for (Graph* graph : model.graphs()) {
    for (Value* input : graph->inputs()) {
      if (graph->owner() && !input->isWeight() && input->constant() && isLargeWeight(*input->constant()))
        graph->setStored(input, {});
    }
  }
  return stripping;
}

}  // namespace

absl::StatusOr<size_t> stripWeights(Model& model) {
  Stripping stripping;
  GM_RETURN_IF_ERROR(editWholly(model, [&](Model& edited) { stripping = stripWeightsOf(edited); }));
  const std::vector<absl::Status>& refusals = stripping.refusals;
  if (!refusals.empty())
    warn("the data of ", counted(refusals.size(), "large weight"), " stays: ", messageOf(refusals[0]));
  return stripping.count;
}

}  // namespace graphmatch
