#include "pattern/functions.h"

#include <initializer_list>

#include "base/status.h"
#include "base/word_list.h"
#include "pattern/evaluator.h"
#include "pattern/naming_functions.h"
#include "pattern/quantisation.h"

namespace graphmatch {
namespace {

using FunctionIndex = ViewMap<const BuiltinFunction*>;

FunctionIndex indexByName(std::initializer_list<BuiltinFunctions> tables) {
  FunctionIndex index;
  for (const BuiltinFunctions functions : tables) {
    for (const BuiltinFunction& function : functions) index.emplace(function.name, &function);
  }
  return index;
}

}  // namespace

const BuiltinFunction* findKeywordFunction(std::string_view name) {
  static const FunctionIndex index = indexByName({questionFunctions(), tensorFunctions(), quantisationFunctions()});
  return findOrNull(index, name);
}

const BuiltinFunction* findUnreservedFunction(std::string_view name) {
  static const FunctionIndex index = indexByName({numericFunctions(), namingFunctions()});
  return findOrNull(index, name);
}

const BuiltinFunction* findFunction(std::string_view name) {
  const BuiltinFunction* keyword = findKeywordFunction(name);
  return keyword ? keyword : findUnreservedFunction(name);
}

absl::StatusOr<size_t> indexInto(Evaluator& evaluator, const Term& index, size_t size) {
  GM_ASSIGN_OR_RETURN(const int64_t position, evaluator.toInteger(index));
  const auto count = static_cast<int64_t>(size);
  if (position < -count || position >= count) return invalid("there is no position ", position, " among ", size);
  return static_cast<size_t>(position < 0 ? position + count : position);
}

}  // namespace graphmatch
