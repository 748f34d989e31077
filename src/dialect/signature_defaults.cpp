#include "dialect/signature_defaults.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

class DefaultReader {
 public:
  DefaultReader(SignatureScanner& scanner, const Parameter& parameter, Signature& signature)
      : scanner_(scanner), parameter_(parameter), signature_(signature) {}

  Term read() {
    const Term term = literal(0);
    const bool standsForEachItem = parameter_.listSize > 0 && term.isNumber();
    return standsForEachItem ? keptList(std::vector<Term>(parameter_.listSize, term)) : term;
  }

 private:
  Term literal(int depth) {
    const size_t start = scanner_.here();
    if (scanner_.atOneOf("[")) return list(depth + 1);
    if (scanner_.atOneOf("\"'")) return quoted();
    const std::string_view token = scanner_.literalToken();
    if (token.empty()) scanner_.failExpecting("a default value");
    if (token == "None" || token == "none") return {};
    if (token == "True" || token == "true") return Term::boolean(true);
    if (token == "False" || token == "false") return Term::boolean(false);
    if (const std::optional<int64_t> number = parseInt(token)) return Term::integer(*number);
    if (const std::optional<double> number = parseDouble(token)) return Term::floating(*number);
    if (const std::optional<Term> term = enumerator(token)) return *term;
    scanner_.fail(start, quote(token), " is not a default value; a string needs quotes");
  }

  Term list(int depth) {
    const size_t inside = scanner_.here() + 1;
    if (depth > limits::kTermNesting) scanner_.fail(inside, "lists nest deeper than ", limits::kTermNesting);
    scanner_.expect("[");
    std::vector<Term> items;
    if (scanner_.accept("]")) return keptList(items);
    do {
      items.push_back(literal(depth));
    } while (scanner_.accept(","));
    scanner_.expect("]");
    return keptList(items);
  }

  /// Where the parameter takes an enumerator, its name may be in quotes too.
  Term quoted() {
    const std::string content = scanner_.quotedString();
    const std::optional<Term> named = parameter_.type == Parameter::Type::Any ? std::nullopt : enumerator(content);
    return named ? *named : Term::string(arena().copy(content));
  }

  std::optional<Term> enumerator(std::string_view name) {
    switch (parameter_.type) {
      case Parameter::Type::Layout: return Term::enumerator(Term::EnumKind::Layout, arena().copy(name));
      case Parameter::Type::MemoryFormat: return Term::enumerator(Term::EnumKind::MemoryFormat, arena().copy(name));
      case Parameter::Type::Device: return Term::enumerator(Term::EnumKind::Device, arena().copy(name));
      case Parameter::Type::DType:
      case Parameter::Type::Any: break;
      default: return std::nullopt;
    }
    const std::optional<DType> dtype = name == "long" ? DType::I64 : dtypeNamed(name);
    return dtype ? std::optional(Term::dtype(*dtype)) : std::nullopt;
  }

  Term keptList(const std::vector<Term>& items) { return Term::list(arena().copy(std::span(items))); }

  /// Most signatures need none, so it is made when it is first wanted.
  Arena& arena() {
    if (!signature_.terms) signature_.terms = std::make_shared<Arena>();
    return *signature_.terms;
  }

  SignatureScanner& scanner_;
  const Parameter& parameter_;
  Signature& signature_;
};

}  // namespace

Term readDefault(SignatureScanner& scanner, const Parameter& parameter, Signature& signature) {
  return DefaultReader(scanner, parameter, signature).read();
}

}  // namespace graphmatch
