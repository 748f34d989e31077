// Sizes that a graph computes as small integer tensors.
#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "analysis/equality.h"
#include "base/failure.h"
#include "compute/tensors.h"
#include "simplify/passes.h"

namespace graphmatch {
namespace {

bool isNumber(const Size& size) { return size.number().has_value(); }

std::string spell(const Sizes& sizes) {
  return join(sizes, "\n", [](const Size& size) { return size.toDim().toString(); });
}

std::string spell(const Shape& shape) { return join(shape, "\n", std::mem_fn(&Dim::toString)); }

class SizeTensors {
 public:
  explicit SizeTensors(Workbench& bench) : bench_(bench) {}

  /// It goes backwards, so that replacing the end of a computation spares it the steps that lead there.
  void simplify() {
    for (Value* input : bench_.graph().inputs()) noteSizesOf(*input);
    std::vector<Node*> computations;
    for (Node* node : bench_.graph().nodes()) {
      for (Value* result : node->results()) noteSizesOf(*result);
      if (!computesKnownSizes(*node)) continue;
      computations.push_back(node);
      firstByContent_.emplace(keyOf(*node->result()), node);
    }
    for (auto node = computations.rbegin(); node != computations.rend(); ++node) {
      if ((*node)->attached()) simplify(**node);
    }
  }

 private:
  bool computesKnownSizes(const Node& node) {
    const Sizes* sizes = node.results().size() == 1 ? bench_.contentOf(*node.result()) : nullptr;
    if (!sizes || !std::all_of(sizes->begin(), sizes->end(), std::mem_fn(&Size::isKnown))) return false;
    // A copy may be there to give an output its name.
    return node.op() != bench_.semantics().traits().copyOperator && !node.result()->constant() &&
           bench_.operators().effectsOf(node).pure();
  }

  std::string keyOf(const Value& value) const { return cat(value.type().toString(), spell(*bench_.contentOf(value))); }

  void noteSizesOf(Value& value) {
    const std::optional<Shape>& shape = value.type().shape;
    if (!shape || !seenTypes_.insert(&value.type()).second) return;
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      const Dim& size = (*shape)[axis];
      if (size.isSymbolic()) firstWithSize_.emplace(size.expression(), SizeSource{&value, static_cast<int64_t>(axis)});
    }
    // A tensor with more symbolic sizes than any input, such as the scores of attention, is no good source for a shape:
    // a fusion may want to remove it.
    const auto openCount = std::count_if(shape->begin(), shape->end(), std::mem_fn(&Dim::isSymbolic));
    if (value.role() != Role::Result) mostOpenSizes_ = std::max(mostOpenSizes_, openCount);
    if (openCount <= mostOpenSizes_) firstWithShape_.emplace(spell(*shape), &value);
  }

  void simplify(Node& node) {
    Value& value = *node.result();
    const Sizes& sizes = *bench_.contentOf(value);
    if (std::all_of(sizes.begin(), sizes.end(), isNumber)) return makeConstant(value, sizes);
    Node* first = firstByContent_[keyOf(value)];
    if (first != &node && first->attached() && bench_.share(*first, node)) return;
    const size_t rank = value.type().shape.value().size();
    if (value.type().dtype != DType::I64 || rank > 1) return;
    const std::vector<SizeSource> sources = sourcesOf(sizes, rank, node);
    if (sources.empty()) return;
    bench_.edit({&node}, [&](Splice& splice, Drafter& drafter) {
      Value* shortest = bench_.semantics().draftSizes(sources, rank == 0, drafter);
      if (!shortest || isAsShort(node, *shortest->producer(), sources)) return;
      splice.olds = {&value};
      splice.replacements = {shortest};
    });
  }

  /// Whether `node` already is the call that `draft` is. An operand that holds the right sizes will do however it is
  /// computed, since it is shortened on its own, and undoing that would never end.
  bool isAsShort(const Node& node, const Node& draft, const std::vector<SizeSource>& sources) const {
    const Value* holder = sources.front().holder;
    const auto isOfHolder = [&](const SizeSource& source) { return source.holder == holder; };
    const bool joinsParts = !holder || !std::all_of(sources.begin(), sources.end(), isOfHolder);
    return areSameCall(draft, node, bench_.operators(), [&](const Value& drafted, const Value& given) {
      if (drafted.constant())
        return given.constant() && compute::haveSameContent(*drafted.constant(), *given.constant());
      if (drafted.producer()->attached()) return &drafted == &given;
      const Sizes* content = bench_.contentOf(given);
      if (joinsParts) return drafted.type() == given.type();
      return content && spell(*content) == spell(holder->type().shape.value());
    });
  }

  void makeConstant(Value& value, const Sizes& sizes) {
    std::vector<int64_t> dims;
    for (const Dim& size : value.type().shape.value()) dims.push_back(size.size());
    std::vector<int64_t> numbers;
    for (const Size& size : sizes) numbers.push_back(size.number().value_or(0));
    bench_.edit({value.producer()}, [&](Splice& /*splice*/, Drafter& drafter) {
      orFail(drafter.replaceByWeight(value, orFail(Tensor::fromInts(value.type().dtype, dims, numbers))));
    });
  }

  /// For each of `sizes`, the earliest value to read it from. A value whose shape is all of them is preferred. Empty
  /// unless all come before `user`.
  std::vector<SizeSource> sourcesOf(const Sizes& sizes, size_t rank, const Node& user) const {
    const auto isAtHand = [&](const Value* holder) {
      return holder->producer()->attached() && precedes(holder->producer(), &user);
    };
    std::vector<SizeSource> sources;
    const auto whole = firstWithShape_.find(spell(sizes));
    if (rank == 1 && sizes.size() > 1 && whole != firstWithShape_.end() && isAtHand(whole->second)) {
      for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) sources.push_back({whole->second, axis});
      return sources;
    }
    for (const Size& size : sizes) {
      const auto found = firstWithSize_.find(size.toDim().expression());
      if (!isNumber(size) && (found == firstWithSize_.end() || !isAtHand(found->second.holder))) return {};
      sources.push_back(isNumber(size) ? SizeSource{nullptr, size.number().value_or(0)} : found->second);
    }
    return sources;
  }

  Workbench& bench_;
  absl::flat_hash_set<const Type*> seenTypes_;
  ViewMap<SizeSource> firstWithSize_;
  StringMap<Value*> firstWithShape_;
  StringMap<Node*> firstByContent_;
  ptrdiff_t mostOpenSizes_ = 0;  // Of any input.
};

}  // namespace

void simplifySizeTensors(Workbench& bench) { SizeTensors(bench).simplify(); }

}  // namespace graphmatch
