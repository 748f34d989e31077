// The part of Syntax that reads expressions.
#include <algorithm>
#include <array>
#include <utility>

#include "base/word_list.h"
#include "graphmatch/base/limits.h"
#include "pattern/evaluator.h"
#include "text/source.h"
#include "text/syntax.h"

namespace graphmatch {
namespace {

// Binary operators, loosest first. `not` binds between `and` and the comparisons.
constexpr std::array<std::string_view, 7> kOperatorLevels = {
    "|", "or", "and", "== != < <= > >= in", "??", "+ -", "* / //",
};
constexpr size_t kChoiceLevel = 0;
constexpr size_t kComparisonLevel = 3;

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

Expr Syntax::finish(Expr expr) const {
  expr.text = {expr.text.data(), static_cast<size_t>(previousEnd_ - expr.text.data())};
  return expr;
}

Expr Syntax::expression() { return binary(0); }

Expr Syntax::item() {
  Expr spread = start(Expr::Kind::Spread);
  Expr one = expression();
  if (!accept("...")) return one;
  spread.children.push_back(std::move(one));
  return finish(std::move(spread));
}

// It is on the stack once for each level in each bracket, so the rarer work has frames of its own.
Expr Syntax::binary(size_t level) {
  if (level == kOperatorLevels.size()) return unary();
  if (level == kComparisonLevel && at("not")) return negation();
  const Expr opening = start(level == kChoiceLevel ? Expr::Kind::Choice : Expr::Kind::Operator);
  Expr left = binary(level + 1);
  addRightOperands(level, opening, left);
  return left;
}

Expr Syntax::negation() {
  const Nesting nesting(depth_, token_.where);
  Expr expr = start(Expr::Kind::Operator);
  expr.name = advance().text;
  expr.children.push_back(binary(kComparisonLevel));
  return finish(std::move(expr));
}

void Syntax::addRightOperands(size_t level, const Expr& opening, Expr& left) {
  std::optional<Nesting> nesting;
  while (at(token_.text) && isAmong(token_.text, kOperatorLevels[level])) {
    if (level == kComparisonLevel && nesting) failAt(token_.where, "comparisons do not chain; join them with 'and'");
    // All alternatives of a choice are children of one node. Other operators nest to the left.
    if (level != kChoiceLevel || !nesting) {
      if (nesting) {
        nesting->deepen(token_.where);
      } else {
        nesting.emplace(depth_, token_.where);
      }
      Expr joined = opening;
      joined.name = token_.text;
      joined.children.push_back(std::move(left));
      left = std::move(joined);
    }
    advance();
    skipLineEnds();
    left.children.push_back(binary(level + 1));
    left = finish(std::move(left));
  }
}

Expr Syntax::unary() {
  const Nesting nesting(depth_, token_.where);
  Expr expr = start(at("~") ? Expr::Kind::Near : Expr::Kind::Operator);
  if (at("-") || at("~")) {
    expr.name = advance().text;
    if (expr.name == "-" && token_.kind == Token::Kind::Number && !peek().is("**")) {
      expr.kind = Expr::Kind::Literal;
      expr.literal = number(advance(), true).literal;
    } else {
      expr.children.push_back(unary());
    }
    return finish(std::move(expr));
  }
  Expr base = subscripted();
  if (!accept("**")) return base;
  expr.name = "**";
  expr.children.push_back(std::move(base));
  expr.children.push_back(unary());
  return finish(std::move(expr));
}

Expr Syntax::subscripted() {
  const Expr opening = start(Expr::Kind::Subscript);
  Expr base = primary();
  if (!at("[")) return base;
  Nesting nesting(depth_, token_.where);
  while (accept("[")) {
    nesting.deepen(token_.where);
    Expr indexed = opening;
    indexed.name = "[]";
    indexed.children.push_back(std::move(base));
    if (at("]")) failExpecting("a subscript");
    commaSeparated("]", [&] { indexed.children.push_back(subscript()); });
    base = finish(std::move(indexed));
  }
  return base;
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
  return finish(std::move(slice));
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
  Expr expr = start(Expr::Kind::Variable);
  switch (token_.kind) {
    case Token::Kind::Number: return number(advance(), false);
    case Token::Kind::Word: return word();
    case Token::Kind::Variable:
      expr.name = advance().content;
      expr.optional = accept("?");
      return finish(std::move(expr));
    case Token::Kind::Label:
      expr.kind = Expr::Kind::Label;
      expr.name = advance().content;
      if (at("(")) expr.children = arguments();
      return finish(std::move(expr));
    case Token::Kind::String:
      expr.name = advance().content;
      if (at("(")) return call(std::move(expr), false);
      expr.kind = Expr::Kind::Literal;
      expr.literal = Term::string(scratch_.text(std::exchange(expr.name, {})));
      return expr;
    default: break;
  }
  if (at("?")) return word();
  if (accept("(")) {
    expr = expression();
    expect(")");
    return expr;
  }
  if (accept("[")) {
    expr.kind = Expr::Kind::List;
    commaSeparated("]", [&] { expr.children.push_back(item()); });
    return finish(std::move(expr));
  }
  if (!accept("{")) failExpecting("an expression");
  expr.name = name("an operator");
  while (accept(",")) expr.otherNames.push_back(name("an operator"));
  expect("}");
  return call(std::move(expr), false);
}

Expr Syntax::word() {
  Expr expr = start(Expr::Kind::Name);
  expr.name = advance().text;
  if (at("(") || token_.kind == Token::Kind::Label) return call(std::move(expr), true);
  if (at("[")) return type(std::move(expr));
  if (expr.name == "_") expr.kind = Expr::Kind::Wildcard;
  if (const std::optional<Term> literal = literalNamed(expr.name)) {
    expr.kind = Expr::Kind::Literal;
    expr.literal = *literal;
  }
  return expr;
}

Expr Syntax::call(Expr callee, bool mayBeFunction) {
  if (token_.kind == Token::Kind::Label) callee.label = advance().content;
  const bool isFunction = mayBeFunction && callee.label.empty() && findKeywordFunction(callee.name);
  callee.kind = isFunction ? Expr::Kind::Function : Expr::Kind::Call;
  callee.children = arguments();
  return finish(std::move(callee));
}

Expr Syntax::type(Expr element) {
  element.kind = Expr::Kind::Type;
  expect("[");
  element.optional = accept("*");
  commaSeparated("]", [&] { element.children.push_back(expression()); });
  return finish(std::move(element));
}

/// Whether `token` is the value that an `after` waits for, or the name of that wait.
static bool startsWait(const Token& token) {
  return token.kind == Token::Kind::Variable || token.kind == Token::Kind::Word || token.kind == Token::Kind::String;
}

Expr Syntax::argument() {
  if (at("...")) {
    Expr rest = start(Expr::Kind::Rest);
    advance();
    if (token_.kind == Token::Kind::Word) rest.name = advance().text;
    return finish(std::move(rest));
  }
  std::string keyword;
  Passing passing = Passing::Positional;
  if (at("after") && startsWait(peek())) {
    advance();
    passing = Passing::After;
  }
  if (token_.kind == Token::Kind::Word || token_.kind == Token::Kind::String) {
    const Token after = peek();
    if (after.is("=")) {
      if (passing != Passing::After) passing = Passing::Keyword;
      keyword = name("a name");
      advance();
    } else if ((at("captures") && after.kind == Token::Kind::Variable) ||
               (at("body") && after.kind == Token::Kind::Label)) {
      passing = advance().is("body") ? Passing::Body : Passing::Captured;
    }
  }
  Expr expr = keyword.empty() ? item() : expression();
  expr.keyword = std::move(keyword);
  expr.passing = passing;
  return expr;
}

std::vector<Expr> Syntax::arguments() {
  std::vector<Expr> exprs;
  expect("(");
  commaSeparated(")", [&] { exprs.push_back(argument()); });
  return exprs;
}

Expr asCall(Expr expr) {
  if (expr.is(Expr::Kind::Function)) expr.kind = Expr::Kind::Call;
  return expr;
}

bool isClosed(const Expr& expr) {
  using Kind = Expr::Kind;
  const bool computes = expr.is(Kind::Literal) || expr.is(Kind::List) || expr.is(Kind::Operator) ||
                        expr.is(Kind::Function) || expr.is(Kind::Type) || expr.is(Kind::Subscript) ||
                        expr.is(Kind::Slice);
  return computes && std::all_of(expr.children.begin(), expr.children.end(), isClosed);
}

void checkFunctions(const Expr& expr) {
  for (const Expr& child : expr.children) checkFunctions(child);
  if (!expr.is(Expr::Kind::Function)) return;
  const BuiltinFunction& function = *findFunction(expr.name);
  const size_t count = expr.children.size();
  const size_t allowed = std::clamp(count, function.fewestArguments, function.mostArguments);
  if (count != allowed) {
    std::string_view bound = count < allowed ? "at least " : "at most ";
    if (function.fewestArguments == function.mostArguments) bound = "";
    failAt(expr.where, expr.name, "() takes ", bound, counted(allowed, "argument"), ", not ", count);
  }
  for (const Expr& child : expr.children) {
    if (child.passing != Passing::Positional) failAt(child.where, expr.name, "() takes no named arguments");
    if (child.is(Expr::Kind::Spread)) failAt(child.where, expr.name, "() takes no '...'; pass it a list");
  }
}

}  // namespace graphmatch
