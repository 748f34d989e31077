#include "analysis/operators.h"

#include <algorithm>

#include "base/status.h"
#include "base/word_list.h"
#include "dialect/binding.h"

namespace graphmatch {
namespace {

constexpr std::string_view kAten = "aten.";

/// Whether `op` is `name`, or `name` and an overload.
bool isOverloadOf(std::string_view name, std::string_view op) {
  if (!op.starts_with(name)) return false;
  return op.size() == name.size() || (op.rfind('.') == name.size() && name.find('.') != std::string_view::npos);
}

bool sameNumbers(const Term& a, const Term& b) {
  // ONNX stores a float attribute in single precision.
  if (a.is(Term::Kind::Float) && b.is(Term::Kind::Float) && static_cast<float>(b.asFloat()) == a.asFloat()) return true;
  if (a.isNumberOrBool() && b.isNumberOrBool()) return a.asFloat() == b.asFloat();
  if (!a.is(Term::Kind::List) || !b.is(Term::Kind::List)) return a == b;
  return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), sameNumbers);
}

}  // namespace

std::string_view atenBaseName(std::string_view op) {
  if (!op.starts_with(kAten)) return {};
  op.remove_prefix(kAten.size());
  return op.substr(0, op.find('.'));
}

bool nameCovers(Dialect dialect, std::string_view name, std::string_view op) {
  if (name == op) return true;
  if (dialect != Dialect::Aten) return false;
  if (isOverloadOf(name, op) || isOverloadOf(cat(kAten, name), op) || op == cat("higher_order.", name)) return true;
  return name == cat(op, ".default");
}

bool isBuiltinOperator(Dialect dialect, std::string_view name) {
  if (!builtinSignatures(dialect, name).empty()) return true;
  if (dialect != Dialect::Aten) return false;
  return !builtinSignatures(dialect, cat(kAten, name)).empty() ||
         isAmong(name, "cond while_loop map_impl scan wrap_with_autocast wrap_with_set_grad_enabled flex_attention");
}

bool listsAllOperatorsLike(Dialect dialect, std::string_view name) {
  const bool isPlain = name.find('.') == std::string_view::npos;
  return dialect == Dialect::Aten ? isPlain || name.starts_with(kAten) : dialect == Dialect::Onnx && isPlain;
}

std::string_view spelledLike(Dialect dialect, std::string_view op, std::string_view example) {
  const auto dots = std::count(example.begin(), example.end(), '.');
  if (dialect != Dialect::Aten || dots > 1) return op;
  if (dots == 0 && op.starts_with(kAten)) return atenBaseName(op);
  return op.substr(0, op.find('.', op.find('.') + 1));
}

std::string outOfPlaceName(std::string_view op) {
  const std::string_view base = atenBaseName(op);
  if (!base.ends_with('_') || base.ends_with("__")) return "";
  return std::string(op).erase(kAten.size() + base.size() - 1, 1);
}

absl::Status checkOperatorName(std::string_view op) {
  const std::vector<std::string_view> parts = split(op, '.');
  const bool isWord = printable(op) == op && op.find_first_of(" \",:") == std::string_view::npos;
  if (isWord && !op.empty() && std::find(parts.begin(), parts.end(), "") == parts.end()) return absl::OkStatus();
  return invalid(quote(op), " cannot name an operator; use one word, such as Decode or acme.Decode");
}

bool isDefault(const Parameter& parameter, const Term& term) {
  if (!parameter.defaultValue) return parameter.optional && term.isNone();
  const Term& fallback = *parameter.defaultValue;
  if (sameNumbers(term, fallback)) return true;
  if (parameter.listSize == 0 || fallback.items().empty()) return false;
  return sameNumbers(term.items().size() == 1 ? term.items()[0] : term, fallback.items()[0]);
}

void Operators::declare(const Signature& signature) {
  if (std::find(declared_.begin(), declared_.end(), &signature) != declared_.end()) return;
  declared_.push_back(&signature);
  entries_.clear();
  candidates_.clear();
}

std::span<const Signature* const> Operators::candidates(std::string_view name) {
  if (const auto known = candidates_.find(name); known != candidates_.end()) return known->second;
  std::vector<const Signature*>& found = candidates_[std::string(name)];
  for (const Signature* signature : declared_) {
    if (nameCovers(dialect(), name, signature->op)) found.push_back(signature);
  }
  if (found.empty()) found = builtinSignatures(dialect(), name);
  if (found.empty() && dialect() == Dialect::Aten) found = builtinSignatures(dialect(), cat(kAten, name));
  std::erase_if(found, [](const Signature* signature) { return signature->scriptOnly; });
  return found;
}

const Operators::Entry& Operators::entryOf(uint32_t opId) {
  if (opId >= entries_.size()) entries_.resize(model_.opIdLimit());
  if (entries_[opId]) return *entries_[opId];
  const std::string_view op = model_.opName(opId);
  Entry& entry = entries_[opId].emplace(Entry{.base = atenBaseName(op)});
  noteQuirks(entry);
  for (const Signature* signature : declared_) {
    const bool same = signature->op == op || (dialect() == Dialect::Aten && cat(signature->op, ".default") == op);
    if (same) entry.overloads = {signature};
  }
  if (!entry.overloads.empty()) return entry;
  if (const Signature* exact = builtinSignature(model_.info(), op)) {
    entry.overloads = {exact};
  } else if (dialect() == Dialect::Aten) {
    entry.overloads = builtinSignatures(dialect(), op);
  }
  return entry;
}

const Signature* Operators::signatureOf(const Node& node) {
  const std::vector<const Signature*>& overloads = entryOf(node.opId()).overloads;
  if (overloads.size() == 1) return overloads[0];
  for (const Signature* signature : overloads) {
    const Binding binding = bindArguments(*signature, node.arguments());
    bool complete = binding.extra.empty() && !signature->scriptOnly;
    for (size_t i = 0; complete && i < binding.given.size(); ++i) {
      complete = binding.given[i] || signature->parameters[i].defaultValue;
    }
    if (complete) return signature;
  }
  return nullptr;
}

const Term* Operators::argumentOf(const Node& node, std::string_view name) {
  if (const Term* named = node.argument(name)) return named;
  const Signature* signature = signatureOf(node);
  const std::optional<size_t> index = signature ? signature->find(name) : std::nullopt;
  if (!index) return nullptr;
  if (const Argument* given = bindArguments(*signature, node.arguments()).given[*index]) return &given->term;
  const std::optional<Term>& fallback = signature->parameters[*index].defaultValue;
  return fallback ? &*fallback : nullptr;
}

std::optional<std::pair<size_t, size_t>> Operators::commutingPair(const Node& node) {
  if (dialect() == Dialect::Generic || dialect() == Dialect::Tnn) {
    const bool commutes = isAmong(node.op(), "Add Mul") && node.operands().size() == 2;
    if (commutes) return std::pair<size_t, size_t>(0, 1);
  }
  const Signature* signature = signatureOf(node);
  if (!signature || !signature->commutes) return std::nullopt;
  const Binding binding = bindArguments(*signature, node.arguments());
  if (binding.variadic.size() > 2) return std::nullopt;
  for (size_t i = signature->commutes->second + 1; i < binding.given.size(); ++i) {
    if (binding.given[i] && !isDefault(signature->parameters[i], binding.given[i]->term)) return std::nullopt;
  }
  return signature->commutes;
}

}  // namespace graphmatch
