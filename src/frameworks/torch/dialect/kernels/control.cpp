// PyTorch's higher-order operators, which have no signatures: their arguments go by position.
#include <algorithm>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

Data followedBy(Data front, const Data& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

/// The items of all arguments from `first` on.
Data argumentsFrom(Call& call, int first) {
  Data items;
  for (int i = first; i < call.parameterCount(); ++i) items = followedBy(std::move(items), call.data(i));
  return items;
}

Datum conditional(Call& call) {
  const Graph& whenTrue = call.graph(1);
  const Graph& whenFalse = call.graph(2);
  return Datum::several(call.machine().run(call.flag(0) ? whenTrue : whenFalse, call.data(3)));
}

Datum whileLoop(Call& call) {
  const Graph& condition = call.graph(0);
  const Graph& body = call.graph(1);
  const Data shared = argumentsFrom(call, 3);
  Data carried = call.data(2);
  while (true) {
    const Data verdict = call.machine().run(condition, followedBy(carried, shared));
    if (verdict.size() != 1) fail("the condition gives ", counted(verdict.size(), "value"));
    if (verdict[0].asArray().real() == 0) return Datum::several(carried);
    Budget::spendIteration();
    carried = call.machine().run(body, followedBy(carried, shared));
  }
}

/// Runs the graph, which is the first argument, along the first axis of `scanned`. It takes and gives `carried` first.
Datum scanOver(Call& call, Data carried, const Arrays& scanned, const Data& shared) {
  if (scanned.empty()) fail("there is nothing to loop over");
  std::vector<Arrays> collected;
  for (int64_t step = 0; step < scanned[0].size(0); ++step) {
    Budget::spendIteration();
    Data inputs = carried;
    for (const Array& whole : scanned) inputs.emplace_back(select(whole, 0, step));
    const Data outputs = call.machine().run(call.graph(0), followedBy(std::move(inputs), shared));
    if (outputs.size() < carried.size()) fail("the body gives fewer values than the loop carries");
    std::copy_n(outputs.begin(), carried.size(), carried.begin());
    collected.resize(outputs.size() - carried.size());
    for (size_t i = 0; i < collected.size(); ++i) collected[i].push_back(outputs[carried.size() + i].asArray());
  }
  for (const Arrays& column : collected) carried.emplace_back(stack(column, 0));
  return Datum::several(carried);
}

/// A `with` block. The arguments before its graph set a mode: that of gradients changes no number, and each call looks
/// up that of autocast itself.
template <int GraphPosition>
Datum block(Call& call) {
  for (int i = 0; i < GraphPosition; ++i) call.term(i);  // Marks it as read.
  return Datum::several(call.machine().run(call.graph(GraphPosition), argumentsFrom(call, GraphPosition + 1)));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kControl[] = {
    {"higher_order.cond", conditional},
    {"higher_order.while_loop", whileLoop},
    {"higher_order.map_impl", [](Call& call) { return scanOver(call, {}, call.tensors(1), call.data(2)); }},
    {"higher_order.scan", [](Call& call) { return scanOver(call, call.data(1), call.tensors(2), call.data(3)); }},
    {"higher_order.wrap_with_set_grad_enabled", block<1>},
    {"higher_order.wrap_with_autocast", block<4>},
};

}  // namespace

KernelRows controlKernels() { return kControl; }

}  // namespace graphmatch::compute::aten
