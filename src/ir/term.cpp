#include "graphmatch/ir/term.h"

#include <algorithm>
#include <cmath>

#include "graphmatch/ir/tensor.h"

namespace graphmatch {
namespace {

bool sameView(const Tensor& a, const Tensor& b) {
  return a.storage == b.storage && a.dtype == b.dtype && a.dims == b.dims && a.strides == b.strides &&
         a.offset == b.offset;
}

}  // namespace

Term Term::floating(double number) {
  Term term;
  term.kind_ = Kind::Float;
  term.payload_.floating = number;
  return term;
}

Term Term::enumerator(EnumKind kind, std::string_view name) {
  Term term(Kind::Enum, name.data(), name.size());
  term.subkind_ = static_cast<uint8_t>(kind);
  return term;
}

Term Term::list(std::span<const Term> items, ListKind kind) {
  Term term(Kind::List, items.data(), items.size());
  term.subkind_ = static_cast<uint8_t>(kind);
  return term;
}

std::string_view Term::text() const {
  if (!is(Kind::String) && !is(Kind::Enum) && !is(Kind::Opaque)) return {};
  return {static_cast<const char*>(payload_.pointer), size_};
}

Term Term::withWire(uint16_t wire) const {
  Term term = *this;
  term.wire_ = wire;
  return term;
}

bool Term::operator==(const Term& other) const {
  if (kind_ != other.kind_ || subkind_ != other.subkind_) return false;
  switch (kind_) {
    case Kind::None: return true;
    case Kind::Value:
    case Kind::Graph: return payload_.pointer == other.payload_.pointer;
    case Kind::Bool:
    case Kind::Int: return asInt() == other.asInt();
    case Kind::Float: return asFloat() == other.asFloat() || (std::isnan(asFloat()) && std::isnan(other.asFloat()));
    case Kind::List: return std::equal(items().begin(), items().end(), other.items().begin(), other.items().end());
    case Kind::Tensor: return sameView(*asTensor(), *other.asTensor());
    case Kind::String:
    case Kind::Enum:
    case Kind::Opaque: break;
  }
  return text() == other.text();
}

}  // namespace graphmatch
