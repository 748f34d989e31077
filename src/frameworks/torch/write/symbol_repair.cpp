#include "frameworks/torch/write/symbol_repair.h"

#include <algorithm>

#include "base/text.h"
#include "frameworks/torch/archive/symbolic.h"
#include "ir/lookup.h"

namespace graphmatch::pt2 {
namespace {

/// Whether the data decides `symbol`, and not the shape of an input.
bool dependsOnData(std::string_view symbol) { return symbol.starts_with('u') || symbol.starts_with("zu"); }

bool isLoneSymbol(const Dim& dim) {
  const std::vector<std::string_view> symbols = symbolsIn(dim.expression());
  return symbols.size() == 1 && symbols[0] == dim.expression();
}

/// Outside the bodies of merged operators, whose types PyTorch never sees.
template <typename Visit>
void forEachLoadedValue(const Model& model, const Visit& visit) {
  for (const Graph* graph : model.graphs(/*withBodies=*/false)) forEachValue(*graph, visit);
}

}  // namespace

SymbolRepair::SymbolRepair(const Model& model, const Interface& interface, bool hasMergedOperators)
    : inputsAreOriginal_(!interface.inputsChanged()), ranges_(model.info().symbols) {
  if (!model.edited() || (!interface.changed() && !hasMergedOperators)) return;
  const auto skipPastNumberOf = [&](std::string_view symbol) {
    const std::optional<int64_t> number = parseInt(symbol.substr(symbol.find_last_not_of("0123456789") + 1));
    nextNumber_ = std::max(nextNumber_, std::min<int64_t>(number.value_or(0), int64_t{1} << 60) + 1);
  };
  forEachLoadedValue(model, [&](const Value& value) {
    survey(value, value.role() == Role::Input && &value.producer()->graph() == &model.graph());
  });
  for (const std::string& symbol : mentioned_) skipPastNumberOf(symbol);
  for (const SymbolRange& range : ranges_) skipPastNumberOf(range.symbol);
  if (interface.changed()) {
    std::erase_if(ranges_, [&](const SymbolRange& range) {
      const std::vector<std::string_view> symbols = symbolsIn(range.symbol);
      return mentionsHidden(Dim::symbolic(range.symbol)) ||
             std::any_of(symbols.begin(), symbols.end(), [&](std::string_view s) { return !mentioned_.contains(s); });
    });
  }
  if (!mentioned_.empty()) forEachLoadedValue(model, [&](const Value& value) { repair(value); });
}

void SymbolRepair::survey(const Value& value, bool isUserInput) {
  const auto note = [&](const Dim& dim) {
    for (const std::string_view symbol : symbolsIn(dim.expression())) mentioned_.emplace(symbol);
    // Older releases bind a symbol to the size of a tensor, but not to an int that is passed.
    const bool binds = isUserInput && value.type().isTensor();
    if (isLoneSymbol(dim) && (binds || dependsOnData(dim.expression()))) defined_.insert(dim.expression());
  };
  note(value.type().scalar);
  if (value.type().shape) std::for_each(value.type().shape->begin(), value.type().shape->end(), note);
}

bool SymbolRepair::mentionsHidden(const Dim& dim) const {
  const std::vector<std::string_view> symbols = symbolsIn(dim.expression());
  return std::any_of(symbols.begin(), symbols.end(), [&](std::string_view symbol) {
    return !defined_.contains(symbol) && (dependsOnData(symbol) || !inputsAreOriginal_);
  });
}

void SymbolRepair::repair(const Value& value) {
  const auto anyHidden = [&](const std::optional<Shape>& dims) {
    return dims && std::any_of(dims->begin(), dims->end(), [&](const Dim& dim) { return mentionsHidden(dim); });
  };
  const Type& own = value.type();
  const bool layoutIsHidden = anyHidden(own.strides) || mentionsHidden(own.storageOffset);
  if (!layoutIsHidden && !anyHidden(own.shape) && !mentionsHidden(own.scalar)) return;
  Type& type = repaired_[&value];
  type = own;
  replace(type.scalar, type.kind);
  for (size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) replace((*type.shape)[axis], type.kind);
  if (!layoutIsHidden) return;
  type.strides.reset();
  type.storageOffset = Dim();
}

void SymbolRepair::replace(Dim& dim, Type::Kind kind) {
  if (!mentionsHidden(dim)) return;
  if (kind == Type::Kind::Bool && dim.hint()) {
    dim = *dim.hint();
    return;
  }
  std::string& symbol = replacements_[dim.expression()];
  if (symbol.empty()) {
    const std::string_view integerPrefix = dim.hint() ? "s" : "u";
    symbol = cat(kind == Type::Kind::Float ? "zuf" : integerPrefix, nextNumber_++);
    if (kind == Type::Kind::Tensor) ranges_.push_back({symbol, 0, std::nullopt});
    if (kind == Type::Kind::Int) ranges_.push_back({symbol, std::nullopt, std::nullopt});
  }
  dim = Dim::symbolic(kind == Type::Kind::Bool ? cat("Eq(", symbol, ", 1)") : symbol, dim.hint());
}

const Type* SymbolRepair::repaired(const Value* value) const {
  const auto found = repaired_.find(value);
  return found == repaired_.end() ? nullptr : &found->second;
}

}  // namespace graphmatch::pt2
