#include <algorithm>

#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch::compute::onnx {
namespace {

Data runGraph(Call& call, const Graph& graph, Data inputs) {
  for (Datum& captured : call.captures()) inputs.push_back(std::move(captured));
  return call.machine().run(graph, inputs);
}

Datum branch(Call& call) {
  call.ignore("then_branch else_branch");
  return Datum::several(runGraph(call, call.graph(call.flag("cond") ? "then_branch" : "else_branch"), {}));
}

/// The values that a loop carries from one iteration to the next, and those that it collects from each.
class Iterations {
 public:
  /// `outputs` are the body's carried outputs, followed by its collected ones.
  Iterations(Data carried, std::span<Value* const> outputs) : carried_(std::move(carried)) {
    if (outputs.size() < carried_.size()) fail("the body gives fewer values than the loop carries");
    collectedOutputs_ = outputs.subspan(carried_.size());
    collected_.resize(collectedOutputs_.size());
  }

  const Data& carried() const { return carried_; }
  size_t collectedCount() const { return collected_.size(); }

  void add(std::span<const Datum> results) {
    Budget::spendIteration();
    std::copy_n(results.begin(), carried_.size(), carried_.begin());
    for (size_t i = 0; i < collected_.size(); ++i) collected_[i].push_back(results[carried_.size() + i].asArray());
  }

  /// A collected value, with the iterations as its first axis. If there were none, its other sizes come from its type.
  Array stacked(size_t index) const {
    if (!collected_[index].empty()) return stack(collected_[index], 0);
    const Type& type = collectedOutputs_[index]->type();
    Dims dims = {0};
    for (const Dim& dim : type.shape.value_or(Shape())) dims.push_back(dim.isStatic() ? dim.size() : 0);
    return Array::zeros(type.dtype, dims);
  }

 private:
  Data carried_;
  std::span<Value* const> collectedOutputs_;
  std::vector<Arrays> collected_;
};

/// Whether a body that is entered with a true condition always gives one.
bool keepsCondition(const Graph& body) {
  const Value* condition = body.outputs()[0];
  while (condition->producer()->op() == "Identity" && condition->producer()->operands().size() == 1)
    condition = condition->producer()->operands()[0];
  if (condition->constant()) return arrayOf(*condition->constant()).real() != 0;
  return body.inputs().size() > 1 && condition == body.inputs()[1];
}

Datum loop(Call& call) {
  const Graph& body = call.graph("body");
  if (body.outputs().empty()) fail("the body gives no condition");
  const int64_t most = call.integer("M", INT64_MAX);
  bool goesOn = call.flag("cond", true);
  if (goesOn && most == INT64_MAX && keepsCondition(body))
    fail("the loop never ends: it has no trip count, and its condition stays true");
  Iterations iterations(call.data("v_initial"), body.outputs().subspan(1));
  for (int64_t i = 0; i < most && goesOn; ++i) {
    Data inputs = {Array::ofInteger(i), Array::ofBool(true)};
    inputs.insert(inputs.end(), iterations.carried().begin(), iterations.carried().end());
    const Data outputs = runGraph(call, body, std::move(inputs));
    // The standard says to ignore the body's condition where the loop has none, but runtimes heed it.
    goesOn = outputs[0].asArray().real() != 0;
    iterations.add(std::span(outputs).subspan(1));
  }
  Data results = iterations.carried();
  for (size_t i = 0; i < iterations.collectedCount(); ++i) results.emplace_back(iterations.stacked(i));
  return Datum::several(results);
}

int64_t itemOrZero(const Dims& list, size_t index) { return index < list.size() ? list[index] : 0; }

/// `operands` are the states, and then the tensors that are scanned.
Data scanOnce(Call& call, const Arrays& operands) {
  const Graph& body = call.graph("body");
  const int64_t scannedCount = call.integer("num_scan_inputs");
  if (scannedCount < 1 || scannedCount > std::ssize(operands))
    fail("cannot scan ", scannedCount, " of ", counted(operands.size(), "input"));
  const Dims inputAxes = call.integers("scan_input_axes");
  const Dims inputDirections = call.integers(call.has("directions") ? "directions" : "scan_input_directions");
  Arrays scanned(operands.end() - scannedCount, operands.end());
  for (size_t i = 0; i < scanned.size(); ++i) {
    scanned[i] = moveAxis(scanned[i], itemOrZero(inputAxes, i), 0);
    if (itemOrZero(inputDirections, i) != 0) scanned[i] = flip(scanned[i], {0});
    if (scanned[i].dims[0] != scanned[0].dims[0]) fail("the scanned inputs differ in length");
  }
  Iterations iterations(Data(operands.begin(), operands.end() - scannedCount), body.outputs());
  for (int64_t step = 0; step < scanned[0].dims[0]; ++step) {
    Data inputs = iterations.carried();
    for (const Array& whole : scanned) inputs.emplace_back(select(whole, 0, step));
    iterations.add(runGraph(call, body, std::move(inputs)));
  }
  const Dims outputAxes = call.integers("scan_output_axes");
  const Dims outputDirections = call.integers("scan_output_directions");
  Data results = iterations.carried();
  for (size_t i = 0; i < iterations.collectedCount(); ++i) {
    const Array ordered = flip(iterations.stacked(i), itemOrZero(outputDirections, i) != 0 ? Axes{0} : Axes());
    results.emplace_back(moveAxis(ordered, 0, itemOrZero(outputAxes, i)));
  }
  return results;
}

/// At opset 8, every operand and result has a batch as its first axis.
Datum scan(Call& call) {
  constexpr int64_t kWithoutBatch = 9;
  const Arrays operands = call.tensors("initial_state_and_scan_inputs");
  if (call.version() >= kWithoutBatch || operands.empty()) return Datum::several(scanOnce(call, operands));
  std::vector<Arrays> columns(call.node().results().size());
  for (int64_t item = 0; item < operands[0].size(0); ++item) {
    Arrays own;
    for (const Array& operand : operands) own.push_back(select(operand, 0, item));
    const Data results = scanOnce(call, own);
    for (size_t i = 0; i < std::min(columns.size(), results.size()); ++i) columns[i].push_back(results[i].asArray());
    Budget::spendIteration();
  }
  Data results;
  for (const Arrays& column : columns) results.emplace_back(stack(column, 0));
  return Datum::several(results);
}

Datum sequenceMap(Call& call) {
  const Graph& body = call.graph("body");
  Data operands = call.data("additional_inputs");
  operands.insert(operands.begin(), call.datum(0));
  std::vector<Data> columns(body.outputs().size());
  for (int64_t item = 0; item < std::ssize(operands[0].asSequence()); ++item) {
    Data inputs;
    for (const Datum& operand : operands) {
      const bool isMapped = operand.kind == Datum::Kind::Sequence;
      inputs.push_back(isMapped ? operand.items[indexIn(item, std::ssize(operand.items))] : operand);
    }
    const Data outputs = runGraph(call, body, std::move(inputs));
    for (size_t i = 0; i < columns.size(); ++i) columns[i].push_back(outputs[i]);
    Budget::spendIteration();
  }
  Data results;
  for (Data& column : columns) results.push_back(Datum::sequence(std::move(column)));
  return Datum::several(results);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kControl[] = {
    {"If", branch},
    {"Loop", loop},
    {"Scan", scan},
    {"SequenceMap", sequenceMap},
};

}  // namespace

KernelRows controlKernels() { return kControl; }

}  // namespace graphmatch::compute::onnx
