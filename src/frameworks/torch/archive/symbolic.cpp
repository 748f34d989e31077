#include "frameworks/torch/archive/symbolic.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "frameworks/torch/archive/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

constexpr size_t kLongestExpression = size_t{1} << 20;

/// How tightly printed text holds together, in sympy's order.
enum class Binds : uint8_t { Or, And, Relation, Sum, Product, Power, Not, Atom };

struct Infix {
  std::string text;
  Binds binds = Binds::Atom;
};

using Operands = std::vector<Infix>;

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordCharacter(char c) { return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// The text of `operand`, in parentheses unless it binds at least as tightly as `needed`.
std::string atLeast(Binds needed, const Infix& operand) {
  return operand.binds >= needed ? operand.text : cat('(', operand.text, ')');
}

Infix joined(const Operands& operands, std::string_view separator, Binds needed, Binds binds) {
  return {join(operands, separator, [&](const Infix& operand) { return atLeast(needed, operand); }), binds};
}

Infix printNumber(const std::string& text) { return {text, text.starts_with('-') ? Binds::Sum : Binds::Atom}; }

Infix printSum(const Operands& terms) {
  std::string text;
  for (const Infix& term : terms) {
    const std::string part = atLeast(Binds::Sum, term);
    if (text.empty()) {
      text = part;
    } else {
      text += part.starts_with('-') ? cat(" - ", part.substr(1)) : cat(" + ", part);
    }
  }
  return {text, Binds::Sum};
}

Infix printProduct(Operands factors) {
  Infix& first = factors.front();
  const bool negative = first.text.starts_with('-') && parseDouble(first.text);
  if (negative) first = {first.text.substr(1)};
  if (negative && first.text == "1" && factors.size() > 1) factors.erase(factors.begin());
  const Infix product = joined(factors, "*", Binds::Product, Binds::Product);
  return negative ? Infix{'-' + product.text, Binds::Sum} : product;
}

std::optional<Infix> printBinary(std::string_view head, const Operands& operands) {
  constexpr std::pair<std::string_view, std::string_view> kRelations[] = {
      {"GreaterThan", " >= "}, {"LessThan", " <= "}, {"StrictGreaterThan", " > "}, {"StrictLessThan", " < "}};
  for (const auto& [name, sign] : kRelations) {
    if (head == name) return joined(operands, sign, Binds::Sum, Binds::Relation);
  }
  if (head == "Pow") return joined(operands, "**", Binds::Atom, Binds::Power);
  if (head == "Rational") return Infix{cat(operands[0].text, '/', operands[1].text), Binds::Sum};
  if (head != "FloorDiv" && head != "CleanDiv") return std::nullopt;
  // PyTorch prints its own parentheses, and gets more inside a sum. The keys of the symbol ranges are spelt so.
  return Infix{cat('(', joined(operands, "//", Binds::Atom, Binds::Atom).text, ')'), Binds::Relation};
}

Infix printCall(std::string_view head, const Operands& operands) {
  if (operands.size() == 1) {
    if (head == "Symbol") return operands[0];
    if (head == "Integer" || head == "Float") return printNumber(operands[0].text);
    if (head == "Not") return {'~' + atLeast(Binds::Atom, operands[0]), Binds::Not};
  } else if (operands.size() > 1) {
    if (head == "Add") return printSum(operands);
    if (head == "Mul") return printProduct(operands);
    if (head == "And") return joined(operands, " & ", Binds::Not, Binds::And);
    if (head == "Or") return joined(operands, " | ", Binds::Not, Binds::Or);
    if (std::optional<Infix> binary = operands.size() == 2 ? printBinary(head, operands) : std::nullopt) return *binary;
  }
  std::string_view name = head;
  if (head == "Equality") name = "Eq";
  if (head == "Unequality") name = "Ne";
  return {cat(name, '(', joined(operands, ", ", Binds::Or, Binds::Atom).text, ')')};
}

/// Prints srepr while it parses. Each member gives nothing where the text is not srepr.
class SreprParser {
 public:
  explicit SreprParser(std::string_view text) : rest_(text) {}

  std::optional<Infix> parseAll() {
    std::optional<Infix> result = parseTerm(0);
    return rest_.empty() ? result : std::nullopt;
  }

 private:
  bool take(char c) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view takeFirst(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::optional<Infix> parseTerm(int depth) {
    if (depth > limits::kTermNesting) {
      failWith(overLimit("a symbolic size nests more than ", limits::kTermNesting, " levels deep"));
    }
    if (take('\'')) {
      const std::string_view quoted = takeFirst(rest_.find('\''));
      return take('\'') ? std::optional(Infix{std::string(quoted)}) : std::nullopt;
    }
    const bool negative = take('-');
    const std::string_view word =
        takeFirst(std::find_if_not(rest_.begin(), rest_.end(), isWordCharacter) - rest_.begin());
    if (word.empty()) return std::nullopt;
    if (negative) return printNumber(cat('-', word));
    if (word == "true" || word == "false") return Infix{word == "true" ? "True" : "False"};
    return take('(') ? parseCall(word, depth) : Infix{std::string(word)};
  }

  std::optional<Infix> parseCall(std::string_view head, int depth) {
    Operands operands;
    while (!take(')')) {
      std::optional<Infix> operand = parseTerm(depth + 1);
      const bool isAssumption = operand && take('=');
      if (!operand || (isAssumption && !parseTerm(depth + 1))) return std::nullopt;
      if (!isAssumption) operands.push_back(*std::move(operand));
      if (!take(',') && !rest_.starts_with(')')) return std::nullopt;
    }
    return printCall(head, operands);
  }

  std::string_view rest_;
};

}  // namespace

std::string toInfix(std::string_view expression) {
  if (expression.size() > kLongestExpression) failWith(overLimit("a symbolic size is longer than 1 MB"));
  std::optional<Infix> infix = SreprParser(expression).parseAll();
  return infix ? std::move(infix->text) : std::string(expression);
}

std::vector<std::string_view> symbolsIn(std::string_view infix) {
  std::vector<std::string_view> symbols;
  while (!infix.empty()) {
    const std::string_view word(infix.begin(), std::find_if_not(infix.begin(), infix.end(), isWordCharacter));
    infix.remove_prefix(word.size());
    const bool isConstant = word.empty() || isDigit(word[0]) || word == "True" || word == "False";
    const bool isFunction = infix.starts_with('(');
    if (!isConstant && !isFunction) symbols.push_back(word);
    if (!infix.empty()) infix.remove_prefix(1);
  }
  return symbols;
}

}  // namespace graphmatch::pt2
