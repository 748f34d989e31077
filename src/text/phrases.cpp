#include "text/phrases.h"

#include "graphmatch/text/parser.h"
#include "text/expr_checks.h"
#include "text/source.h"
#include "text/syntax.h"
#include "text/variable_names.h"

namespace graphmatch {
namespace {

/// A shell takes the quotes off a string before a program sees it.
void quoteWords(Expr& expr, Scratch& scratch) {
  for (Expr& child : expr.children) quoteWords(child, scratch);
  if (!expr.is(Expr::Kind::Name) || expr.name == "?") return;
  expr.kind = Expr::Kind::Literal;
  expr.literal = Term::string(scratch.text(expr.name));
}

Expr wholeExpression(const Source& source, Scratch& scratch) {
  Syntax syntax(Lexer(source.text), scratch);
  Expr expr = syntax.expression();
  if (!syntax.atEnd()) syntax.failExpecting("nothing more");
  return expr;
}

void bindValues(const Expr& expr, const ValueLookup& lookUp, VariableNames& names, std::vector<Term>& slots) {
  for (const Expr& child : expr.children) bindValues(child, lookUp, names, slots);
  if (!expr.is(Expr::Kind::Variable)) return;
  names.set(expr.name, static_cast<int>(slots.size()));
  slots.push_back(Term::value(orFailAt(expr.where, lookUp(std::string_view(expr.name).substr(1)))));
}

/// A phrase is short, so it is quoted whole in place of a line and a column.
template <typename Parse>
auto parsePhrase(std::string_view text, const Parse& parse) -> absl::StatusOr<decltype(parse(Source("", text)))> {
  try {
    return parse(Source("", text));
  } catch (const SyntaxError& error) {
    return invalid("in ", quote(text), ": ", error.message);
  }
}

}  // namespace

absl::StatusOr<Term> parseArgument(std::string_view text, const ValueLookup& lookUp, GraphFacts& facts,
                                   Scratch& scratch) {
  return parsePhrase(text, [&](const Source& source) {
    Expr expr = wholeExpression(source, scratch);
    quoteWords(expr, scratch);
    VariableNames names;
    std::vector<Term> slots;
    bindValues(expr, lookUp, names, slots);
    Evaluator evaluator(scratch, {.slots = &slots, .facts = &facts});
    return orFailAt(expr.where, evaluator.evaluate(names.resolve(expr, false)));
  });
}

absl::StatusOr<Type> parseType(std::string_view text) {
  return parsePhrase(text, [&](const Source& source) {
    Scratch scratch;
    Expr expr = wholeExpression(source, scratch);
    for (Expr& size : expr.children) quoteWords(size, scratch);
    checkFunctions(expr);
    return orFailAt(expr.where, Evaluator(scratch, {}).evaluateType(expr));
  });
}

}  // namespace graphmatch
