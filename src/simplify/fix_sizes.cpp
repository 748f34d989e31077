#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>

#include "analysis/operators.h"
#include "base/failure.h"
#include "dialect/semantics.h"
#include "graphmatch/simplify/simplify.h"
#include "ir/names.h"
#include "rewrite/type_checks.h"
#include "run/size_formula.h"
#include "run/symbol_values.h"
#include "simplify/interface_types.h"

namespace graphmatch {
namespace {

using Numbers = SymbolValues::Fixed;

std::optional<int64_t> evaluateWith(std::string_view formula, const Numbers& numbers) {
  const auto valueOf = [&](std::string_view symbol) {
    const auto found = numbers.find(symbol);
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
  };
  return numbers.contains(formula) ? valueOf(formula) : evaluateFormula(formula, valueOf);
}

std::string withNumbers(std::string_view formula, const Numbers& numbers) {
  const auto endsWord = [](char c) { return !absl::ascii_isalnum(c) && c != '_'; };
  std::string text;
  while (!formula.empty()) {
    const size_t length = std::max<size_t>(std::find_if(formula.begin(), formula.end(), endsWord) - formula.begin(), 1);
    const auto number = numbers.find(formula.substr(0, length));
    text += number == numbers.end() ? std::string(formula.substr(0, length)) : cat(number->second);
    formula.remove_prefix(length);
  }
  return text;
}

class SizeFixer {
 public:
  explicit SizeFixer(Model& model)
      : model_(model), hasFormulas_(semanticsOf(model.graph()).recordsAllTypes(model.info())) {
    for (const Value* input : model.graph().inputs()) {
      if (!input->constant()) inputs_.push_back(input);
    }
  }

  void fix(const FixedSizes& sizes) {
    checkAreOfInputs(sizes.dims);
    numbers_ = sizes.dims;
    for (const auto& [name, dims] : sizes.shapes) learn(inputNamed(name), dims);
    checkRanges();
    findExamples();
    std::vector<std::pair<Value*, Type>> types;
    for (const Graph* graph : model_.graphs()) {
      for (Value* input : graph->inputs()) types.emplace_back(input, fixed(*input, sizes));
      for (const Node* node : graph->nodes()) {
        for (Value* result : node->results()) types.emplace_back(result, fixed(*result, sizes));
      }
    }
    swapTypes(types);
    if (const absl::Status status = checkCalls(); !status.ok()) {
      swapTypes(types);
      failWith(status);
    }
    std::erase_if(model_.info().symbols,
                  [&](const SymbolRange& range) { return evaluateWith(range.symbol, numbers_); });
    addPlacementRanges();
  }

 private:
  static Shape sizesOf(const Value& input) { return input.type().shape.value_or(Shape{input.type().scalar}); }

  /// Gives each value its type of `types`, which then holds the old ones. So a second call undoes the first.
  static void swapTypes(std::vector<std::pair<Value*, Type>>& types) {
    for (auto& [value, type] : types) {
      if (type == value->type()) continue;
      Type old = value->type();
      value->producer()->graph().setType(value, type);
      type = std::move(old);
    }
  }

  /// An exporter's types hold only for the sizes that it expected: a squeeze keeps a symbolic size, but drops a 1.
  absl::Status checkCalls() const {
    if (!hasFormulas_) return absl::OkStatus();
    Operators operators(model_);
    for (const Node* node : model_.graph().nodes()) {
      const std::string place = cat("with these sizes, ", quote(node->label()));
      const absl::StatusOr<std::vector<Type>> found = operators.semantics().inferResults(*node, operators);
      if (!found.ok()) return within(cat(place, " cannot run"), found.status());
      for (size_t i = 0; i < std::min(found->size(), node->results().size()); ++i) {
        const Type& recorded = node->result(i)->type();
        if ((*found)[i].shape && typesConflict(Type::tensor(recorded.dtype, (*found)[i].shape), recorded))
          return invalid(place, " gives ", (*found)[i].toString(), ", and not ", recorded.toString(),
                         " as the export assumes");
      }
    }
    return absl::OkStatus();
  }

  void checkAreOfInputs(const Numbers& dims) const {
    std::set<std::string> symbols;
    for (const Value* input : inputs_) {
      for (const Dim& size : sizesOf(*input)) {
        symbols.merge(symbolsIn(size));
        if (size.isSymbolic() && !hasFormulas_) symbols.insert(size.expression());
      }
    }
    const auto quoted = [](const std::string& symbol) { return quote(symbol); };
    for (const auto& [symbol, number] : dims) {
      if (symbols.contains(symbol)) continue;
      fail("no input has the symbolic size ", quote(symbol), symbols.empty() ? "" : "; they have ",
           join(symbols, ", ", quoted));
    }
  }

  const Value& inputNamed(std::string_view name) const {
    std::vector<std::string_view> names;
    for (const Value* input : inputs_) {
      if (input->name() == name) return *input;
      names.push_back(input->name());
    }
    fail("the model has no input ", quote(name), didYouMean(name, names));
  }

  void learn(const Value& input, const std::vector<int64_t>& dims) {
    const Type& type = input.type();
    const auto misfit = [&] {
      return cat(quote(input.name()), " is ", printable(type.toString()), ", and cannot be [", join(dims, ", "), ']');
    };
    inContext(misfit, [&] {
      if (!type.isTensor()) fail("it is no tensor");
      if (type.shape && type.shape->size() != dims.size()) fail("the ranks differ");
      for (size_t axis = 0; type.shape && axis < dims.size(); ++axis) learn((*type.shape)[axis], dims[axis]);
    });
  }

  void learn(const Dim& size, int64_t number) {
    if (size.isStatic() && size.size() != number) fail("the model was exported for a size of ", size.size());
    if (!size.isSymbolic()) return;
    const std::string& text = size.expression();
    if (!evaluateWith(text, numbers_) && hasFormulas_ && symbolsIn(size).size() == 1) solve(size, number);
    if (!evaluateWith(text, numbers_)) numbers_.emplace(text, number);
    if (evaluateWith(text, numbers_) != number)
      fail(printable(text), " would be ", evaluateWith(text, numbers_).value_or(0), ", not ", number);
  }

  /// An exporter derives one size from another only as `a*symbol + b`.
  void solve(const Dim& size, int64_t number) {
    const std::string symbol = *symbolsIn(size).begin();
    const int64_t atZero = evaluateWith(size.expression(), {{symbol, 0}}).value_or(0);
    const int64_t step = evaluateWith(size.expression(), {{symbol, 1}}).value_or(0) - atZero;
    if (step > 0 && number >= atZero) numbers_.emplace(symbol, (number - atZero) / step);
  }

  void checkRanges() const {
    for (const auto& [symbol, number] : numbers_) {
      if (number < 0) fail(printable(symbol), " cannot be ", number);
    }
    for (const SymbolRange& range : model_.info().symbols) {
      if (const std::optional<int64_t> number = evaluateWith(range.symbol, numbers_))
        orFail(SymbolValues::checkRange(model_, range.symbol, *number));
    }
  }

  /// An input that is a slice of something larger has symbols for the steps and the offset of that slice.
  Shape placementSymbols() const {
    Shape symbols;
    for (const Value* input : inputs_) {
      const Shape strides = input->type().strides.value_or(Shape());
      symbols.insert(symbols.end(), strides.begin(), strides.end());
      symbols.push_back(input->type().storageOffset);
    }
    std::erase_if(symbols,
                  [](const Dim& dim) { return !dim.isSymbolic() || !dim.hint() || isFormula(dim.expression()); });
    return symbols;
  }

  /// An export gives those symbols no range. Without one, the framework cannot load a formula that is spelt anew.
  void addPlacementRanges() {
    std::vector<SymbolRange>& ranges = model_.info().symbols;
    for (const Dim& symbol : placementSymbols()) {
      if (std::ranges::count(ranges, symbol.expression(), &SymbolRange::symbol) == 0)
        ranges.push_back({symbol.expression(), 0, std::nullopt});
    }
  }

  /// The symbols that stay keep their values at export.
  void findExamples() {
    const Numbers given = numbers_;
    for (const Value* input : inputs_) {
      for (const Dim& size : sizesOf(*input)) {
        if (size.isSymbolic() && size.hint() && !evaluateWith(size.expression(), numbers_)) learn(size, size.size());
      }
    }
    for (const Dim& symbol : placementSymbols()) numbers_.emplace(symbol.expression(), symbol.size());
    examples_ = std::exchange(numbers_, given);
  }

  Dim fixed(const Dim& size) const {
    if (!size.isSymbolic()) return size;
    if (const std::optional<int64_t> number = evaluateWith(size.expression(), numbers_)) return *number;
    std::string formula = hasFormulas_ ? withNumbers(size.expression(), numbers_) : size.expression();
    if (formula == size.expression()) return size;
    return Dim::symbolic(std::move(formula), evaluateWith(size.expression(), examples_));
  }

  Type fixed(const Value& value, const FixedSizes& sizes) const {
    Type type = value.type();
    for (std::optional<Shape>* dims : {&type.shape, &type.strides}) {
      for (size_t axis = 0; *dims && axis < (*dims)->size(); ++axis) (**dims)[axis] = fixed((**dims)[axis]);
    }
    type.storageOffset = fixed(type.storageOffset);
    type.scalar = fixed(type.scalar);
    const auto given = sizes.shapes.find(value.name());
    if (given != sizes.shapes.end() && std::count(inputs_.begin(), inputs_.end(), &value) > 0)
      type.shape = Shape(given->second.begin(), given->second.end());
    return type;
  }

  Model& model_;
  bool hasFormulas_;  // Otherwise a size is a mere name, whatever it looks like.
  std::vector<const Value*> inputs_;
  Numbers numbers_;
  Numbers examples_;
};

}  // namespace

absl::Status fixSizes(Model& model, const FixedSizes& sizes) {
  if (sizes.shapes.empty() && sizes.dims.empty()) return absl::OkStatus();
  return guarded([&] {
    FixedSizes byValueNames = sizes;
    byValueNames.shapes.clear();
    for (const auto& [name, dims] : sizes.shapes) byValueNames.shapes.emplace(nameMeantBy(name, model.graph()), dims);
    SizeFixer(model).fix(byValueNames);
    InterfaceTypes interface(model);
    // This also gives numbers to what the graph computes from the sizes, and so to the sizes that follow from those.
    absl::Status status = orFail(simplifyPass("sizes"))->run(model).status();
    semanticsOf(model.graph()).refineTypes(model);
    interface.restore(true);
    return status;
  });
}

}  // namespace graphmatch
