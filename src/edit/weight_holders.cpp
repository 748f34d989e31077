#include "edit/weight_holders.h"

#include "base/log.h"
#include "base/status.h"
#include "base/text.h"
#include "dialect/semantics.h"
#include "graphmatch/edit/edit.h"
#include "ir/contents.h"
#include "ir/lookup.h"
#include "ir/names.h"

namespace graphmatch {

std::vector<Value*> holdersOfData(const Model& model, bool withBodies) {
  std::vector<Value*> holders;
  for (const Graph* graph : model.graphs(withBodies)) {
    forEachValue(*graph, [&](Value& value) {
      const bool holdsData = value.isWeight() || (value.producer()->isCall() && statesConstant(*value.producer()));
      if (holdsData && value.stored().tensor) holders.push_back(&value);
    });
  }
  return holders;
}

NamedHolders namedHoldersOf(const Model& model) {
  NamedHolders named;
  UniqueNames taken;
  for (Value* holder : holdersOfData(model, false))
    named.emplace_back(taken.reserve(keyOrNameOf(*holder)) ? keyOrNameOf(*holder) : "", holder);
  for (auto& [name, holder] : named) {
    if (name.empty()) name = taken.claim(keyOrNameOf(*holder));
  }
  return named;
}

absl::StatusOr<std::vector<NamedTensor>> weightsOf(const Model& model, std::string_view glob) {
  std::vector<NamedTensor> weights;
  std::vector<std::string_view> keys;
  std::vector<std::string_view> withoutData;
  const NamedHolders named = namedHoldersOf(model);
  for (const auto& [key, holder] : named) {
    const Tensor& content = *holder->stored().tensor;
    if (!holder->isWeight() && !isLargeWeight(content) && key != glob) continue;
    keys.push_back(key);
    if (key != glob && !globMatches(glob, key)) continue;
    if (content.dtype == DType::String || (!content.storage && content.elementCount() > 0)) {
      withoutData.push_back(key);
    } else {
      weights.push_back({key, content});
    }
  }
  const std::string lack = withoutData.empty()
                               ? ""
                               : cat("the model has no numbers for ", counted(withoutData.size(), "weight"),
                                     ", such as ", quote(withoutData[0]));
  if (weights.empty() && !lack.empty()) return invalid(lack);
  if (keys.empty()) return invalid("the model has no weights");
  if (weights.empty()) return invalid("no weight is called ", quote(glob), didYouMean(glob, keys));
  if (!lack.empty()) warn(lack);
  return weights;
}

}  // namespace graphmatch
