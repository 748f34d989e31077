#include "frameworks/onnx/dialect/types.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include "base/log.h"
#include "base/word_list.h"
#include "frameworks/onnx/dialect/inference/interpreter.h"
#include "ir/lookup.h"
#include "ir/names.h"

namespace graphmatch::onnx {
namespace {

using inference::Facts;
using inference::Interpreter;

/// The symbols that a model uses for sizes, and new ones that differ from those.
class Symbols {
 public:
  bool contains(std::string_view symbol) const { return names_.contains(symbol); }

  void reserveThoseOf(const Value& value) {
    if (!value.type().shape) return;
    for (const Dim& dim : *value.type().shape) {
      if (dim.isSymbolic()) names_.reserve(dim.expression());
    }
  }

  void reserveThoseOf(const Model& model) {
    for (const Graph* graph : model.graphs()) forEachValue(*graph, [&](const Value& value) { reserveThoseOf(value); });
  }

  /// Gives each unknown size in `facts` a new symbol, and charges `interpreter` for it.
  void nameUnknownSizes(Facts& facts, bool areMadeUp, Interpreter& interpreter) {
    constexpr size_t kWorkPerNewSymbol = 16;
    if (!facts.shape) return;
    for (Size& size : *facts.shape) {
      if (size.isKnown()) continue;
      size = Size::symbol(names_.claim(areMadeUp ? "d" : "size"), areMadeUp);
      interpreter.addWork(kWorkPerNewSymbol);
    }
  }

 private:
  UniqueNames names_;
};

void warnOfContradiction(const Value& value, const Facts& facts) {
  warn("the file states that ", quote(value.name()), " is ", printable(value.type().toString()),
       ", but its operands make it ", printable(typeOf(facts).toString()),
       "; the stated types are used, so correct or remove any that are out of date");
}

bool passesFactsToGraphs(const Node& node) { return node.body() || isAmong(node.op(), "If Loop Scan"); }

/// Stated sizes are often wrong: named by hand, left from one example or iteration, or older than an edit of the
/// inputs. Runtimes do not check them, so they count only where inference has nothing to go by.
bool needsStatedSizes(const Value& value, bool isModelOutput, Interpreter& interpreter) {
  const Node& producer = *value.producer();
  if (value.role() == Role::Result)
    return !interpreter.knowsOperatorOf(producer) && !passesFactsToGraphs(producer) && !isModelOutput;
  const Node* owner = producer.graph().owner();
  return value.isWeight() || !owner || !passesFactsToGraphs(*owner);
}

/// Whether `type` holds something that `facts` lack. A made-up symbol that is not among the `earlier` ones does not
/// count, since whoever reads the file will make up another for this value.
bool saysMore(const Type& type, const Facts& facts, const Symbols& earlier) {
  if (contradict(facts, type)) return false;
  if (type.dtype != DType::Unknown && facts.dtype == DType::Unknown) return true;
  if (!type.shape || !facts.shape) return type.shape.has_value();
  const auto isFound = [&](const Size& size, const Dim& dim) {
    if (dim.isStatic()) return size.number().has_value();
    const bool isMadeUpHere = inference::looksMadeUp(dim.expression()) && !earlier.contains(dim.expression());
    return size.isKnown() || !dim.isKnown() || isMadeUpHere;
  };
  return !std::equal(facts.shape->begin(), facts.shape->end(), type.shape->begin(), isFound);
}

/// Whether its operands alone give each result of `node` the type that it has.
bool canInferResultsOf(const Node& node, Interpreter& interpreter) {
  const std::vector<Facts> results = interpreter.resultsOf(node);
  return std::all_of(node.results().begin(), node.results().end(), [&](const Value* result) {
    return typeOf(results[result->index()]) == result->type() || result->type().kind == Type::Kind::None;
  });
}

bool canInferAllNewNodes(const Model& model) {
  Interpreter interpreter(model);
  for (const Graph* graph : model.graphs(/*withBodies=*/false)) {
    for (const Node* node : graph->nodes()) {
      if (node->source().empty() && !canInferResultsOf(*node, interpreter)) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Type> inferResults(const Node& node) {
  std::vector<Type> types;
  for (const Facts& facts : Interpreter(node.graph().model()).resultsOf(node)) types.push_back(typeOf(facts));
  return types;
}

void inferTypes(Model& model) {
  absl::flat_hash_set<const Value*> interface(model.graph().outputs().begin(), model.graph().outputs().end());
  for (const Value* input : model.graph().inputs()) interface.insert(input);
  Symbols symbols;
  symbols.reserveThoseOf(model);
  bool hasWarned = false;

  Interpreter interpreter(model);
  interpreter.runModel([&](Value& value, Facts& facts) {
    const Type& stated = value.type();
    if (!hasWarned && contradict(facts, stated)) {
      warnOfContradiction(value, facts);
      hasWarned = true;
    }
    complete(facts, stated);
    // The model's inputs and outputs keep a stated shape, and never show a made-up symbol.
    Graph& graph = value.producer()->graph();
    const bool isInterface = interface.contains(&value);
    if (isInterface && !stated.shape) graph.setType(&value, typeOf(facts));
    symbols.nameUnknownSizes(facts, /*areMadeUp=*/true, interpreter);
    if (!isInterface) graph.setType(&value, typeOf(facts));
  });
}

SizeContents refineTypes(Model& model) {
  const absl::flat_hash_set<const Value*> outputs(model.graph().outputs().begin(), model.graph().outputs().end());
  Symbols symbols;
  symbols.reserveThoseOf(model);
  SizeContents contents;

  Interpreter interpreter(model);
  interpreter.runModel([&](Value& value, Facts& facts) {
    Type stated = value.type();
    if (stated.shape && !needsStatedSizes(value, outputs.contains(&value), interpreter))
      stated.shape = Shape(stated.shape->size());
    if (!contradict(facts, stated)) complete(facts, stated);

    Graph& graph = value.producer()->graph();
    const bool isResult = value.role() == Role::Result;
    const bool isModelInput = !isResult && &graph == &model.graph();
    symbols.nameUnknownSizes(facts, /*areMadeUp=*/!isModelInput, interpreter);
    if (const Type type = typeOf(facts); type != value.type()) graph.setType(&value, type);
    if (facts.values && isResult) contents[&value] = *facts.values;
  });
  return contents;
}

bool mentionsMadeUpSymbol(std::string_view size) {
  const auto isSeparator = [](char c) { return !absl::ascii_isalnum(c) && c != '_'; };
  while (!size.empty()) {
    const std::string_view word(size.begin(), std::find_if(size.begin(), size.end(), isSeparator));
    if (inference::looksMadeUp(word) || word.starts_with("unk__")) return true;
    size.remove_prefix(std::min(word.size() + 1, size.size()));
  }
  return false;
}

std::vector<const Value*> findUninferableValues(const Model& model) {
  if (canInferAllNewNodes(model)) return {};
  std::vector<const Value*> uninferable;
  Symbols earlier;
  Interpreter(model).runModel([&](Value& value, Facts& facts) {
    if (value.role() == Role::Result && saysMore(value.type(), facts, earlier)) uninferable.push_back(&value);
    // The next reader goes on from what the file then states.
    earlier.reserveThoseOf(value);
    complete(facts, value.type());
  });
  return uninferable;
}

}  // namespace graphmatch::onnx
