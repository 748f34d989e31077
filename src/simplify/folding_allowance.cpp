#include "simplify/folding_allowance.h"

#include <absl/container/flat_hash_set.h>

#include "base/failure.h"
#include "compute/recipe_storage.h"
#include "ir/lookup.h"

namespace graphmatch {
namespace {

constexpr uint64_t kBytesForAnyModel = uint64_t{256} << 20;
constexpr uint64_t kBytesPerStoredByte = 4;

}  // namespace

FoldingAllowance::FoldingAllowance(const Model& model) : mostBytes_(kBytesForAnyModel) {
  absl::flat_hash_set<const Storage*> seen;
  for (const Graph* graph : model.graphs()) {
    forEachValue(*graph, [&](const Value& value) {
      const Storage* storage = value.constant() ? value.constant()->storage.get() : nullptr;
      if (!storage) return;
      const bool isNew = seen.insert(storage).second;
      if (isNew) mostBytes_ += kBytesPerStoredByte * storage->size();
    });
  }
}

void FoldingAllowance::checkSomeIsLeft() const {
  if (spentBytes_ < mostBytes_) return;
  failWith(
      overLimit("folding has computed its limit of ", mostBytes_ >> 20, " MB; simplify the result again to go on"));
}

void FoldingAllowance::spendOn(const Tensor& result) {
  if (!compute::Recipe::of(result)) spentBytes_ += result.byteSize();
}

}  // namespace graphmatch
