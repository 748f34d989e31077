// The part of Syntax that reads expressions.
#include <array>
#include <optional>
#include <utility>

#include "graphmatch/base/limits.h"
#include "pattern/functions.h"
#include "pattern/literal_words.h"
#include "text/source.h"
#include "text/syntax.h"

namespace graphmatch {
namespace {

constexpr auto kBinaryOperators = std::to_array<std::pair<std::string_view, Precedence>>({
    {"|", Precedence::Choice},
    {"or", Precedence::Or},
    {"and", Precedence::And},
    {"==", Precedence::Comparison},
    {"!=", Precedence::Comparison},
    {"<", Precedence::Comparison},
    {"<=", Precedence::Comparison},
    {">", Precedence::Comparison},
    {">=", Precedence::Comparison},
    {"in", Precedence::Comparison},
    {"??", Precedence::Default},
    {"+", Precedence::Sum},
    {"-", Precedence::Sum},
    {"*", Precedence::Product},
    {"/", Precedence::Product},
    {"//", Precedence::Product},
});

/// Nothing if `token` is no binary operator.
std::optional<Precedence> precedenceOf(const Token& token) {
  const bool endsOperand = token.kind == Token::Kind::Newline || token.is(",") || token.is(")") || token.is("]");
  if (endsOperand) return std::nullopt;  // As nearly all do in a model.
  for (const auto& [spelling, precedence] : kBinaryOperators) {
    if (token.is(spelling)) return precedence;
  }
  return std::nullopt;
}

Precedence tighterThan(Precedence precedence) { return static_cast<Precedence>(static_cast<int>(precedence) + 1); }

/// Makes `inner` the only child of a new expression that begins at `first`, and which takes its place.
void wrap(Expr& inner, Expr::Kind kind, const Token& first, std::string_view name = {}) {
  Expr outer{.kind = kind, .where = first.where, .text = first.text, .name = std::string(name)};
  outer.children.push_back(std::move(inner));
  inner = std::move(outer);
}

/// Counts one level of nesting while it lives, and any that `deepen` adds.
class Nesting {
 public:
  Nesting(int& depth, Location where) : depth_(depth), outer_(depth) { deepen(where); }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { depth_ = outer_; }

  void deepen(Location where) {
    ++depth_;
    if (depth_ > limits::kTermNesting) failAt(where, "expressions nest deeper than ", limits::kTermNesting, " levels");
  }

 private:
  int& depth_;
  int outer_;
};

}  // namespace

Expr Syntax::start(Expr::Kind kind) const { return {.kind = kind, .where = token_.where, .text = token_.text}; }

void Syntax::finish(Expr& expr) const { expr.text = {expr.text.data(), previousEnd_}; }

Expr Syntax::expression() { return binary(Precedence::Choice); }

Expr Syntax::item() {
  const Token first = token_;
  Expr expr = expression();
  if (accept("...")) {
    wrap(expr, Expr::Kind::Spread, first);
    finish(expr);
  }
  return expr;
}

/// Precedence climbing: an operand, and then all operators that bind at least as tightly as `loosest`.
Expr Syntax::binary(Precedence loosest) {
  const Token first = token_;
  Expr left = loosest <= Precedence::Comparison && at("not") ? negation() : unary();
  for (auto next = precedenceOf(token_); next && *next >= loosest; next = precedenceOf(token_)) {
    addRightOperands(*next, first, left);
  }
  return left;
}

Expr Syntax::negation() {
  const Nesting nesting(depth_, token_.where);
  Expr expr = start(Expr::Kind::Operator);
  expr.name = advance().text;
  expr.children.push_back(binary(Precedence::Comparison));
  finish(expr);
  return expr;
}

/// All alternatives of a choice are children of one node. Other operators nest to the left.
void Syntax::addRightOperands(Precedence precedence, const Token& first, Expr& left) {
  const bool isChoice = precedence == Precedence::Choice;
  Nesting nesting(depth_, token_.where);
  wrap(left, isChoice ? Expr::Kind::Choice : Expr::Kind::Operator, first, token_.text);
  while (true) {
    advance();
    skipLineEnds();
    left.children.push_back(binary(tighterThan(precedence)));
    finish(left);
    if (precedenceOf(token_) != precedence) return;
    if (precedence == Precedence::Comparison) failAt(token_.where, "comparisons do not chain; join them with 'and'");
    if (isChoice) continue;
    nesting.deepen(token_.where);
    wrap(left, Expr::Kind::Operator, first, token_.text);
  }
}

Expr Syntax::unary() {
  const Nesting nesting(depth_, token_.where);
  return at("-") || at("~") ? prefixed() : power();
}

Expr Syntax::prefixed() {
  Expr expr = start(at("~") ? Expr::Kind::Near : Expr::Kind::Operator);
  expr.name = advance().text;
  if (expr.name == "-" && token_.kind == Token::Kind::Number && !peek().is("**")) {
    expr.kind = Expr::Kind::Literal;
    expr.literal = number(advance(), true).literal;
  } else {
    expr.children.push_back(unary());
  }
  finish(expr);
  return expr;
}

Expr Syntax::power() {
  const Token first = token_;
  Expr expr = primary();
  if (at("[")) addSubscripts(first, expr);
  if (accept("**")) addExponent(first, expr);
  return expr;
}

void Syntax::addExponent(const Token& first, Expr& base) {
  wrap(base, Expr::Kind::Operator, first, "**");
  base.children.push_back(unary());
  finish(base);
}

void Syntax::addSubscripts(const Token& first, Expr& base) {
  Nesting nesting(depth_, token_.where);
  while (accept("[")) {
    nesting.deepen(token_.where);
    wrap(base, Expr::Kind::Subscript, first, "[]");
    if (at("]")) failExpecting("a subscript");
    commaSeparated("]", [&] { base.children.push_back(subscript()); });
    finish(base);
  }
}

Expr Syntax::subscript() {
  constexpr size_t kPartsOfSlice = 3;
  Expr slice = start(Expr::Kind::Slice);
  const auto part = [&] { return at(":") || at(",") || at("]") ? start(Expr::Kind::Literal) : expression(); };
  Expr first = at(":") ? part() : expression();
  if (!at(":")) return first;
  slice.children.push_back(std::move(first));
  while (slice.children.size() < kPartsOfSlice && accept(":")) slice.children.push_back(part());
  slice.children.resize(kPartsOfSlice);
  finish(slice);
  return slice;
}

Expr Syntax::number(const Token& digits, bool negative) {
  Expr expr{.where = digits.where, .text = digits.text};
  const std::string text = cat(negative ? "-" : "", digits.text);
  const bool integral = digits.text.find_first_not_of("0123456789") == std::string_view::npos;
  if (const std::optional<int64_t> integer = parseInt(text)) {
    expr.literal = Term::integer(*integer);
  } else if (const std::optional<double> real = integral ? std::nullopt : parseDouble(text)) {
    expr.literal = Term::floating(*real);
  } else {
    failAt(digits.where, quote(text), integral ? " does not fit 64 bits" : " is not a number");
  }
  return expr;
}

Expr Syntax::primary() {
  switch (token_.kind) {
    case Token::Kind::Number: return number(advance(), false);
    case Token::Kind::Word: return word();
    case Token::Kind::Variable: return variable();
    case Token::Kind::Label: return label();
    case Token::Kind::String: return string();
    default: break;
  }
  if (at("?")) return word();
  if (at("(")) return parenthesised();
  if (at("[")) return list();
  if (at("{")) return callOfSet();
  failExpecting("an expression");
}

Expr Syntax::variable() {
  Expr expr{.kind = Expr::Kind::Variable, .where = token_.where, .text = token_.text, .name = token_.content()};
  advance();
  expr.optional = accept("?");
  finish(expr);
  return expr;
}

Expr Syntax::label() {
  Expr expr = start(Expr::Kind::Label);
  expr.name = advance().content();
  if (at("(")) expr.children = arguments();
  finish(expr);
  return expr;
}

/// A literal, or a call of an operator whose name needs quotes.
Expr Syntax::string() {
  Expr expr = start(Expr::Kind::Literal);
  std::string content = advance().content();
  if (at("(")) {
    expr.name = std::move(content);
    addCallArguments(expr, false);
  } else {
    expr.literal = Term::string(scratch_.text(content));
  }
  return expr;
}

Expr Syntax::word() {
  Expr expr{.kind = Expr::Kind::Name, .where = token_.where, .text = token_.text, .name = std::string(token_.text)};
  advance();
  if (at("(") || token_.kind == Token::Kind::Label) {
    addCallArguments(expr, true);
  } else if (at("[")) {
    addSizes(expr);
  } else if (expr.name == "_") {
    expr.kind = Expr::Kind::Wildcard;
  } else if (const std::optional<Term> literal = literalNamed(expr.name)) {
    expr.kind = Expr::Kind::Literal;
    expr.literal = *literal;
  }
  return expr;
}

Expr Syntax::parenthesised() {
  expect("(");
  Expr expr = expression();
  expect(")");
  return expr;
}

Expr Syntax::list() {
  Expr expr = start(Expr::Kind::List);
  expect("[");
  commaSeparated("]", [&] { expr.children.push_back(item()); });
  finish(expr);
  return expr;
}

/// `{a, b}(...)`.
Expr Syntax::callOfSet() {
  Expr expr = start(Expr::Kind::Call);
  expect("{");
  expr.name = name("an operator");
  while (accept(",")) expr.otherNames.push_back(name("an operator"));
  expect("}");
  addCallArguments(expr, false);
  return expr;
}

void Syntax::addCallArguments(Expr& callee, bool mayBeFunction) {
  if (token_.kind == Token::Kind::Label) callee.label = advance().content();
  const bool isFunction = mayBeFunction && callee.label.empty() && findKeywordFunction(callee.name);
  callee.kind = isFunction ? Expr::Kind::Function : Expr::Kind::Call;
  callee.children = arguments();
  finish(callee);
}

void Syntax::addSizes(Expr& element) {
  element.kind = Expr::Kind::Type;
  expect("[");
  element.optional = accept("*");
  if (!at("]")) element.children.reserve(kUsualItems);
  commaSeparated("]", [&] { element.children.push_back(expression()); });
  finish(element);
}

}  // namespace graphmatch
