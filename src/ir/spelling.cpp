#include "ir/spelling.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch {
namespace {

std::string spellEnum(const Term& term) {
  switch (term.enumKind()) {
    case Term::EnumKind::DType: return std::string(term.text());
    case Term::EnumKind::Layout: return cat("layout(", stringLiteral(term.text()), ')');
    case Term::EnumKind::MemoryFormat: return cat("memory_format(", stringLiteral(term.text()), ')');
    case Term::EnumKind::Device: return cat("device(", stringLiteral(term.text()), ')');
    case Term::EnumKind::Operator: break;
  }
  return cat("operator(", stringLiteral(term.text()), ')');
}

std::string spellList(const Term& term, const std::function<std::string(const Term&)>& spellReferent) {
  const std::string items = join(term.items(), ", ", [&](const Term& item) { return spell(item, spellReferent); });
  switch (term.listKind()) {
    case Term::ListKind::Dict: return cat("dict(", items, ')');
    case Term::ListKind::Complex: return cat("complex(", items, ')');
    case Term::ListKind::Unknown: return cat("unknown(", items, ')');
    case Term::ListKind::Plain: break;
  }
  return cat('[', items, ']');
}

}  // namespace

std::string stringLiteral(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return cat('"', printable(escaped), '"');
}

bool isPlainValueName(std::string_view name) {
  const auto isWordCharacter = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  return !name.empty() && std::all_of(name.begin(), name.end(), isWordCharacter);
}

std::string valueReference(std::string_view name) {
  return isPlainValueName(name) ? cat('%', name) : cat('%', stringLiteral(name));
}

std::string spell(const Term& term) {
  return spell(term, [](const Term& leaf) {
    if (leaf.asValue()) return valueReference(leaf.asValue()->name());
    return leaf.asTensor() ? cat("tensor(", leaf.asTensor()->type().toString(), ')') : "a nested graph";
  });
}

std::string spell(const Term& term, const std::function<std::string(const Term&)>& spellReferent) {
  switch (term.kind()) {
    case Term::Kind::Value:
    case Term::Kind::Tensor:
    case Term::Kind::Graph: return spellReferent(term);
    case Term::Kind::Bool: return term.asBool() ? "true" : "false";
    case Term::Kind::Int: return cat(term.asInt());
    case Term::Kind::Float: return formatDouble(term.asFloat());
    case Term::Kind::String: return stringLiteral(term.text());
    case Term::Kind::Enum: return spellEnum(term);
    case Term::Kind::List: return spellList(term, spellReferent);
    case Term::Kind::Opaque: return cat("opaque(", stringLiteral(term.text()), ')');
    case Term::Kind::None: break;
  }
  return "none";
}

}  // namespace graphmatch
