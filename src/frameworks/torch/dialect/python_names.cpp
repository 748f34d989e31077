#include "frameworks/torch/dialect/python_names.h"

#include <algorithm>
#include <functional>

#include "base/string_map.h"
#include "base/text.h"

namespace graphmatch::aten {
namespace {

constexpr std::string_view kReservedWords =
    // Python's keywords.
    "False None True and as assert async await break class continue def del elif else except finally for from global "
    "if import in is lambda nonlocal not or pass raise return try while with yield "
    // Its builtins, which FX renames.
    "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex "
    "copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals "
    "hasattr hash help hex id input int isinstance issubclass iter len license list locals map max memoryview min next "
    "object oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str "
    "sum super tuple type vars zip Ellipsis NotImplemented Exception "
    // The globals of generated code.
    "self torch inf nan device NoneType pytree fx_pytree math operator";

bool isNameCharacter(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool isReserved(std::string_view name) {
  static const ViewSet* const words = [] {
    const std::vector<std::string_view> all = split(kReservedWords, ' ');
    return new ViewSet(all.begin(), all.end());
  }();
  return words->contains(name);
}

}  // namespace

bool isLegalName(std::string_view name) {
  // Python mangles a name with two leading underscores.
  return !name.empty() && (name[0] < '0' || name[0] > '9') && !name.starts_with("__") &&
         std::all_of(name.begin(), name.end(), isNameCharacter) && !isReserved(name);
}

std::string legalName(std::string_view text) {
  std::string name(text);
  std::replace_if(name.begin(), name.end(), std::not_fn(isNameCharacter), '_');
  if (isReserved(name)) return name + "_1";
  return isLegalName(name) ? name : 'v' + name;
}

}  // namespace graphmatch::aten
