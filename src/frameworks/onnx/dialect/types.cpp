#include "frameworks/onnx/dialect/types.h"

#include <algorithm>
#include <forward_list>

#include <absl/container/node_hash_map.h>
#include <absl/strings/ascii.h>

#include "base/log.h"
#include "base/word_list.h"
#include "dialect/signature.h"
#include "frameworks/onnx/dialect/call.h"
#include "frameworks/onnx/dialect/loop_types.h"
#include "graphmatch/base/limits.h"
#include "ir/names.h"

namespace graphmatch::onnx_inference {
namespace {

// Functions are followed at each call, and may call each other exponentially often or without end.
constexpr size_t kMostStepsInCalls = 1'000'000;
constexpr int kMostDepth = 2 * limits::kGraphNesting;

// A few bytes of a file can describe a value with 64 long formulas. Past this much work, a model's remaining values
// keep the types that it states. It is enough for a million nodes with a dynamic batch.
constexpr size_t kMostWork = 8'000'000;
constexpr size_t kWorkPerFormula = 4;
constexpr size_t kWorkPerNewSymbol = 16;
constexpr size_t kMostResults = 10'000;

using Inputs = std::vector<const Facts*>;

Rule ruleFor(std::string_view op) {
  static const Rules kRules = [] {
    Rules rules;
    addElementwiseRules(rules);
    addReshapingRules(rules);
    addLayerRules(rules);
    addTransformerRules(rules);
    addSignalRules(rules);
    addSequenceRules(rules);
    return rules;
  }();
  const auto found = kRules.find(op);
  return found == kRules.end() ? nullptr : found->second;
}

bool isLiteral(const Term& term) {
  bool hasValues = false;
  forEachLeaf(term, [&](const Term& leaf) { hasValues = hasValues || leaf.asValue(); });
  return !hasValues && !term.isNone();
}

size_t workIn(const std::optional<Sizes>& sizes) {
  if (!sizes) return 0;
  const auto isFormula = [](const Size& size) { return !size.number(); };
  return sizes->size() +
         (kWorkPerFormula - 1) * static_cast<size_t>(std::count_if(sizes->begin(), sizes->end(), isFormula));
}

/// The dtype of an input that has the type `variable`, or else the dtype that the variable names.
DType dtypeOfVariable(const std::string& variable, const Signature& signature, const Inputs& inputs) {
  auto parameter = signature.parameters.begin();
  for (const Facts* input : inputs) {
    if (parameter == signature.parameters.end()) break;
    if (input && input->dtype != DType::Unknown && parameter->typeVariable == variable) return input->dtype;
    if (!parameter->variadic) ++parameter;
  }
  return dtypeNamed(variable).value_or(DType::Unknown);
}

/// Gives the results their dtypes. Those beyond the declared ones repeat the last.
void applySignature(const Signature& signature, const Inputs& inputs, std::span<Facts> results) {
  if (signature.results.empty()) return;
  for (size_t r = 0; r < results.size(); ++r) {
    if (r >= signature.results.size()) {
      results[r].dtype = results[r - 1].dtype;
    } else if (const std::string& variable = signature.results[r].typeVariable; !variable.empty()) {
      results[r].dtype = dtypeOfVariable(variable, signature, inputs);
    }
  }
}

/// Runs graphs on Facts instead of tensors.
class Interpreter {
 public:
  using Lookup = std::function<const Facts&(const Value*)>;

  explicit Interpreter(const Model& model) : model_(model) {
    for (const Graph* function : model.functions()) functions_[function->name()] = function;
  }

  /// Gives each value of the model the type that is found for it.
  void annotate() {
    reserveAllSymbols();
    interface_.insert(model_.graph().outputs().begin(), model_.graph().outputs().end());
    for (const Value* input : model_.graph().inputs()) interface_.insert(input);
    runModel(Mode::Annotate);
  }

  /// The same, but what follows from the inputs replaces what is stated.
  SizeContents refine() {
    reserveAllSymbols();
    interface_.insert(model_.graph().outputs().begin(), model_.graph().outputs().end());
    runModel(Mode::Refine);
    return std::move(contents_);
  }

  /// The results whose types cannot be inferred. Inference goes on from the recorded type of each.
  std::vector<const Value*> audit() {
    stepsInCalls_ = 0;
    work_ = 0;
    runModel(Mode::Audit);
    return std::move(uninferable_);
  }

  /// From the types and constants of its operands alone.
  std::vector<Facts> resultsOf(const Node& node) {
    absl::node_hash_map<const Value*, Facts> operands;
    for (const Value* operand : node.operands()) operands[operand] = statedFacts(*operand);
    return resultsOf(node, [&](const Value* value) -> const Facts& { return operands[value]; });
  }

  /// Whether those alone give each result of `node` the type that it has.
  bool canInferResultsOf(const Node& node) {
    const std::vector<Facts> results = resultsOf(node);
    return std::all_of(node.results().begin(), node.results().end(), [&](const Value* result) {
      return typeOf(results[result->index()]) == result->type() || result->type().kind == Type::Kind::None;
    });
  }

  std::vector<Facts> resultsOf(const Node& node, const Lookup& lookup) {
    Inputs inputs;
    Inputs captured;
    std::forward_list<Facts> literals;
    for (const Argument& argument : node.arguments()) {
      if (argument.passing != Passing::Positional && argument.passing != Passing::Captured) continue;
      Inputs& list = argument.passing == Passing::Captured ? captured : inputs;
      const Term& term = argument.term;
      if (isLiteral(term)) {
        list.push_back(&literals.emplace_front(Facts::ofLiteral(term)));
        continue;
      }
      forEachLeaf(term, [&](const Term& leaf) { list.push_back(leaf.asValue() ? &lookup(leaf.asValue()) : nullptr); });
    }
    const Operator& op = operatorOf(node);
    std::vector<Facts> results;
    if (node.body() || op.function) {
      if (node.body()) std::erase(inputs, nullptr);
      results = callFunction(node.body() ? *node.body() : *op.function, inputs);
    } else if (node.hasSubgraphs()) {
      results = runControlFlow(node, op.opset, inputs, captured);
    } else if (node.results().size() <= kMostResults) {
      results.resize(node.results().size());
      if (op.signature) applySignature(*op.signature, inputs, results);
      if (op.rule) applyRule(op.rule, Call(node, op.opset, inputs, results));
    }
    results.resize(node.results().size());
    std::for_each(results.begin(), results.end(), discardNonsense);
    return results;
  }

 private:
  /// What becomes of the facts about each value.
  enum class Mode : uint8_t {
    Call,      ///< Nothing: the types inside a function belong to no one call.
    Annotate,  ///< They become its type.
    Refine,    ///< The same, also where the file states another.
    Audit,     ///< They are compared with its type.
  };

  struct Operator {
    const Graph* function = nullptr;
    const Signature* signature = nullptr;
    Rule rule = nullptr;
    int64_t opset = 0;
  };

  struct LiveValue {
    Facts facts;
    size_t usesLeft;
  };

  const Operator& operatorOf(const Node& node) {
    const auto [entry, isNew] = operators_.try_emplace(node.opId());
    Operator& op = entry->second;
    if (!isNew) return op;
    if (const auto function = functions_.find(node.op()); function != functions_.end()) op.function = function->second;
    // The variadic lists of the training operators mix dtypes under one variable.
    if (!node.op().starts_with("ai.onnx.preview")) op.signature = builtinSignature(model_.info(), node.op());
    op.rule = op.signature ? ruleFor(node.op()) : ruleOutsideOpset(node.op());
    if (!op.rule && op.signature && op.signature->pointwise) op.rule = inferBroadcast;
    op.opset = versionFor(model_.info(), node.op()).value_or(INT64_MAX);
    return op;
  }

  void runModel(Mode mode) {
    mode_ = mode;
    run(model_.graph(), {}, {});
    for (const Graph* function : model_.functions()) run(*function, {}, {});
  }

  /// The facts about the outputs. `passed` and `captured` are about the first and the last inputs that are no weights.
  std::vector<Facts> run(const Graph& graph, const Inputs& passed, const Inputs& captured) {
    if (depth_ >= kMostDepth || (mode_ == Mode::Call && stepsInCalls_ > kMostStepsInCalls)) return {};
    ++depth_;
    absl::node_hash_map<const Value*, LiveValue> live;
    const auto define = [&](Value* value, Facts facts) {
      if (mode_ == Mode::Call) ++stepsInCalls_;
      if (work_ > kMostWork) return;
      settle(*value, facts);
      work_ += workIn(facts.shape) + workIn(facts.values);
      for (const Facts& item : facts.items) work_ += workIn(item.shape);
      if (value->useCount() > 0) live[value] = {std::move(facts), value->useCount()};
    };
    const std::vector<Value*> inputs = graph.inputs();
    const bool isBody = graph.owner() && graph.owner()->body() == &graph;
    const auto isGiven = [&](const Value* input) { return isBody || !input->isWeight(); };
    const auto givenCount = static_cast<size_t>(std::count_if(inputs.begin(), inputs.end(), isGiven));
    Inputs given = passed;
    given.resize(givenCount - std::min(givenCount, captured.size()));
    given.insert(given.end(), captured.begin(), captured.end());
    auto next = given.begin();
    for (Value* input : inputs) {
      const Facts* facts = isGiven(input) ? *next++ : nullptr;
      define(input, facts ? *facts : Facts());
    }
    const Lookup lookup = [&](const Value* value) -> const Facts& { return live[value].facts; };
    for (const Node* node : graph.nodes()) {
      if (mode_ == Mode::Call) stepsInCalls_ += node->arguments().size() + 1;
      if (work_ > kMostWork) break;
      std::vector<Facts> results = resultsOf(*node, lookup);
      for (const Value* operand : node->operands()) {
        size_t& usesLeft = live[operand].usesLeft;
        --usesLeft;
        if (usesLeft == 0) live.erase(operand);
      }
      for (Value* result : node->results()) define(result, std::move(results[result->index()]));
    }
    std::vector<Facts> outputs;
    for (const Value* output : graph.outputs()) outputs.push_back(lookup(output));
    if (mode_ == Mode::Call) stepsInCalls_ += outputs.size();
    --depth_;
    return outputs;
  }

  /// Adds to `facts` what the model records of `value`.
  void settle(Value& value, Facts& facts) {
    if (value.constant()) facts = Facts::of(*value.constant());
    const Type& stated = value.type();
    if (mode_ == Mode::Call || value.constant() || !(stated.isTensor() || stated.kind == Type::Kind::Unknown)) return;
    if (mode_ == Mode::Annotate) return record(value, facts);
    if (mode_ == Mode::Refine) return overrule(value, facts);
    if (saysMore(stated, facts) && value.role() == Role::Result) uninferable_.push_back(&value);
    reserveSymbols(value);
    complete(facts, stated);
  }

  /// Whether `type` holds something that `facts` lack. A symbol that was made up for this very value does not count,
  /// since whoever reads the file will make up another.
  bool saysMore(const Type& type, const Facts& facts) const {
    if (contradict(facts, type)) return false;
    if (type.dtype != DType::Unknown && facts.dtype == DType::Unknown) return true;
    if (!type.shape || !facts.shape) return type.shape.has_value();
    const auto isFound = [&](const Size& size, const Dim& dim) {
      if (dim.isStatic()) return size.number().has_value();
      const bool isMadeUpHere = looksMadeUp(dim.expression()) && !symbols_.contains(dim.expression());
      return size.isKnown() || !dim.isKnown() || isMadeUpHere;
    };
    return !std::equal(facts.shape->begin(), facts.shape->end(), type.shape->begin(), isFound);
  }

  void record(Value& value, Facts& facts) {
    const Type& stated = value.type();
    if (!warned_ && contradict(facts, stated)) {
      warn("the file states that ", quote(value.name()), " is ", printable(stated.toString()),
           ", but its operands make it ", printable(typeOf(facts).toString()),
           "; the stated types are used, so correct or remove any that are out of date");
      warned_ = true;
    }
    complete(facts, stated);
    const bool isInterface = interface_.contains(&value);
    if (isInterface && !stated.shape) value.producer()->graph().setType(&value, typeOf(facts));
    nameUnknownSizes(facts, /*areMadeUp=*/true);
    if (!isInterface) value.producer()->graph().setType(&value, typeOf(facts));
  }

  /// Stated sizes are often wrong: named by hand, left from one example or iteration, or older than an edit of the
  /// inputs. Runtimes do not check them, so they count only where inference has nothing to go by.
  bool isOnlySourceOfSizes(const Value& value) {
    const Node& producer = *value.producer();
    const Graph& graph = producer.graph();
    const auto isControlFlow = [](const Node& node) { return node.body() || isAmong(node.op(), "If Loop Scan"); };
    if (value.role() != Role::Result) return value.isWeight() || !graph.owner() || !isControlFlow(*graph.owner());
    const Operator& op = operatorOf(producer);
    return !op.rule && !op.function && !isControlFlow(producer) && !interface_.contains(&value);
  }

  void overrule(Value& value, Facts& facts) {
    Graph& graph = value.producer()->graph();
    Type stated = value.type();
    if (stated.shape && !isOnlySourceOfSizes(value)) stated.shape = Shape(stated.shape->size());
    if (!contradict(facts, stated)) complete(facts, stated);
    nameUnknownSizes(facts, value.role() == Role::Result || &graph != &model_.graph());
    if (const Type type = typeOf(facts); type != value.type()) graph.setType(&value, type);
    if (facts.values && value.role() == Role::Result) contents_[&value] = *facts.values;
  }

  void nameUnknownSizes(Facts& facts, bool areMadeUp) {
    for (size_t axis = 0; facts.shape && axis < facts.shape->size(); ++axis) {
      Size& size = (*facts.shape)[axis];
      if (size.isKnown()) continue;
      size = Size::symbol(symbols_.claim(areMadeUp ? "d" : "size"), areMadeUp);
      work_ += kWorkPerNewSymbol;
    }
  }

  void reserveAllSymbols() {
    for (const Graph* graph : model_.graphs()) {
      for (const Value* input : graph->inputs()) reserveSymbols(*input);
      for (const Node* node : graph->nodes()) {
        for (const Value* result : node->results()) reserveSymbols(*result);
      }
    }
  }

  void reserveSymbols(const Value& value) {
    if (!value.type().shape) return;
    for (const Dim& dim : *value.type().shape) {
      if (dim.isSymbolic()) symbols_.reserve(dim.expression());
    }
  }

  std::vector<Facts> callFunction(const Graph& function, const Inputs& inputs) {
    const Mode callersMode = std::exchange(mode_, Mode::Call);
    std::vector<Facts> results = run(function, inputs, {});
    mode_ = callersMode;
    return results;
  }

  std::vector<Facts> runControlFlow(const Node& node, int64_t opset, const Inputs& inputs, const Inputs& captured) {
    const std::vector<Graph*> graphs = node.subgraphs();
    if (graphs.size() == 1 && isLoop(node, opset)) {
      const auto runBody = [&](const Inputs& passed, bool isTrial) {
        const Mode callersMode = std::exchange(mode_, isTrial ? Mode::Call : mode_);
        std::vector<Facts> outputs = run(*graphs.front(), passed, captured);
        mode_ = callersMode;
        return outputs;
      };
      return resultsOfLoop(node, inputs, runBody);
    }
    std::vector<std::vector<Facts>> outcomes;
    outcomes.reserve(graphs.size());
    for (const Graph* graph : graphs) outcomes.push_back(run(*graph, {}, captured));
    if (node.op() != "If" || graphs.size() != 2 || inputs.empty() || !inputs[0]) return {};
    const Sizes condition = inputs[0]->values.value_or(Sizes());
    if (condition.size() == 1 && condition[0].number()) {
      const Term* taken = node.argument(condition[0].is(0) ? "else_branch" : "then_branch");
      const bool takesFirst = taken && taken->asGraph() == graphs[0];
      return takesFirst ? outcomes[0] : outcomes[1];
    }
    std::vector<Facts> results(std::min(outcomes[0].size(), outcomes[1].size()));
    for (size_t i = 0; i < results.size(); ++i) results[i] = common(outcomes[0][i], outcomes[1][i]);
    return results;
  }

  const Model& model_;
  ViewMap<const Graph*> functions_;
  absl::node_hash_map<uint32_t, Operator> operators_;
  absl::flat_hash_set<const Value*> interface_;
  UniqueNames symbols_;
  std::vector<const Value*> uninferable_;
  SizeContents contents_;
  Mode mode_ = Mode::Call;
  bool warned_ = false;
  int depth_ = 0;
  size_t stepsInCalls_ = 0;
  size_t work_ = 0;
};

}  // namespace
}  // namespace graphmatch::onnx_inference

namespace graphmatch {

std::vector<Type> inferOnnxResults(const Node& node) {
  std::vector<Type> types;
  for (const auto& facts : onnx_inference::Interpreter(node.graph().model()).resultsOf(node)) {
    types.push_back(onnx_inference::typeOf(facts));
  }
  return types;
}

void inferOnnxTypes(Model& model) { onnx_inference::Interpreter(model).annotate(); }

SizeContents refineOnnxTypes(Model& model) { return onnx_inference::Interpreter(model).refine(); }

bool mentionsMadeUpSymbol(std::string_view size) {
  const auto isSeparator = [](char c) { return !absl::ascii_isalnum(c) && c != '_'; };
  while (!size.empty()) {
    const std::string_view word(size.begin(), std::find_if(size.begin(), size.end(), isSeparator));
    if (onnx_inference::looksMadeUp(word) || word.starts_with("unk__")) return true;
    size.remove_prefix(std::min(word.size() + 1, size.size()));
  }
  return false;
}

std::vector<const Value*> findUninferableOnnxValues(const Model& model) {
  onnx_inference::Interpreter interpreter(model);
  for (const Graph* graph : model.graphs(/*withBodies=*/false)) {
    for (const Node* node : graph->nodes()) {
      if (node->source().empty() && !interpreter.canInferResultsOf(*node)) return interpreter.audit();
    }
  }
  return {};
}

}  // namespace graphmatch
