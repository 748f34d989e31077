#include "dialect/signature.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "base/status.h"
#include "dialect/semantics.h"

namespace graphmatch {

namespace {

/// The text of a dialect's table: comments, then one signature a line, sorted by family. A family is the overloads of
/// one operator, over all versions.
class SignatureTable {
 public:
  explicit SignatureTable(Dialect dialect) : names_(semanticsOf(dialect).names()) {
    for (const EmbeddedFile& file : signatureTables()) {
      if (file.name == nameOf(dialect)) text_ = file.text;
    }
    while (text_.starts_with('#')) text_.remove_prefix(lineAt(0).size() + 1);
  }

  /// The lines of the operator or the family called `name`.
  std::vector<std::string_view> linesOf(std::string_view name) const {
    const std::string_view family = familyOf(name);
    std::vector<std::string_view> lines;
    for (size_t at = lowerBound(family); at < text_.size();) {
      const std::string_view line = lineAt(at);
      if (familyOf(opOf(line)) != family) break;
      if (name == family || name == opOf(line)) lines.push_back(line);
      at += line.size() + 1;
    }
    return lines;
  }

  std::vector<std::string_view> families() const {
    std::vector<std::string_view> names;
    for (const std::string_view line : split(text_, '\n')) {
      const std::string_view family = familyOf(opOf(line));
      if (!family.empty() && (names.empty() || names.back() != family)) names.push_back(family);
    }
    return names;
  }

 private:
  static std::string_view opOf(std::string_view line) { return line.substr(0, line.find('(')); }

  std::string_view familyOf(std::string_view op) const { return names_.familyOf(op); }

  std::string_view lineAt(size_t start) const { return text_.substr(start, text_.find('\n', start) - start); }

  /// Where the first line starts whose family is not before `family`. It bisects bytes, so it needs no index.
  size_t lowerBound(std::string_view family) const {
    size_t low = 0;
    size_t high = text_.size();
    while (low < high) {
      const size_t start = text_.substr(0, low + (high - low) / 2).rfind('\n') + 1;
      const std::string_view line = lineAt(start);
      if (familyOf(opOf(line)) < family) {
        low = start + line.size() + 1;
      } else {
        high = start;
      }
    }
    return low;
  }

  std::string_view text_;
  const OperatorNames& names_;
};

/// The signature on a line of a table, parsed when it is first asked for.
const Signature* signatureOnLine(std::string_view line) {
  struct Cache {
    std::mutex mutex;
    std::unordered_map<const char*, Signature> byLine;
  };
  static Cache& cache = *new Cache;  // Never destroyed: other threads may outlive `main`.

  const std::lock_guard lock(cache.mutex);
  auto found = cache.byLine.find(line.data());
  if (found == cache.byLine.end()) {
    absl::StatusOr<Signature> signature = parseSignature(line);
    GM_CHECK(signature.ok());  // The conformance suite names the line and its fault.
    found = cache.byLine.emplace(line.data(), *std::move(signature)).first;
  }
  return &found->second;
}

bool sameNumbers(const Term& given, const Term& wanted) {
  // A file may store a float in single precision.
  const bool areFloats = given.is(Term::Kind::Float) && wanted.is(Term::Kind::Float);
  if (areFloats && given.asFloat() == static_cast<float>(wanted.asFloat())) return true;
  if (given.isNumberOrBool() && wanted.isNumberOrBool()) return given.asFloat() == wanted.asFloat();
  if (!given.is(Term::Kind::List) || !wanted.is(Term::Kind::List)) return given == wanted;
  return std::equal(given.items().begin(), given.items().end(), wanted.items().begin(), wanted.items().end(),
                    sameNumbers);
}

}  // namespace

bool isDefault(const Parameter& parameter, const Term& term) {
  if (!parameter.defaultValue) return parameter.optional && term.isNone();
  const Term& wanted = *parameter.defaultValue;
  if (sameNumbers(term, wanted)) return true;
  if (parameter.listSize == 0 || wanted.items().empty()) return false;
  return sameNumbers(term.items().size() == 1 ? term.items()[0] : term, wanted.items()[0]);
}

std::optional<size_t> Signature::find(std::string_view name) const {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name == name) return i;
  }
  return std::nullopt;
}

std::vector<const Signature*> builtinSignatures(Dialect dialect, std::string_view name) {
  const std::vector<std::string_view> lines = SignatureTable(dialect).linesOf(name);
  std::vector<const Signature*> signatures(lines.size());
  std::transform(lines.begin(), lines.end(), signatures.begin(), signatureOnLine);
  return signatures;
}

bool isBuiltinOperator(Dialect dialect, std::string_view name) {
  const OperatorNames& names = semanticsOf(dialect).names();
  const SignatureTable table(dialect);
  return !table.linesOf(name).empty() || !table.linesOf(names.qualified(name)).empty() || names.isUnlisted(name);
}

std::vector<std::string_view> builtinOperatorNames(Dialect dialect) { return SignatureTable(dialect).families(); }

std::optional<int64_t> versionFor(const ModelInfo& model, std::string_view op) {
  const auto found = model.opsets.find(semanticsOf(model.dialect).names().versionKey(op));
  return found == model.opsets.end() ? std::nullopt : std::optional(found->second);
}

const Signature* builtinSignature(const ModelInfo& model, std::string_view op) {
  const std::optional<int64_t> version = versionFor(model, op);
  const Signature* newest = nullptr;
  for (const Signature* signature : builtinSignatures(model.dialect, op)) {
    if (signature->op == op && (!version || signature->versions.contains(*version))) newest = signature;
  }
  return newest;
}

}  // namespace graphmatch
