// The part of Syntax that reads the arguments of a call.
#include <string>
#include <utility>
#include <vector>

#include "text/syntax.h"

namespace graphmatch {
namespace {

/// Whether `token` is the value that an `after` waits for, or the name of that wait.
bool startsWait(const Token& token) {
  return token.kind == Token::Kind::Variable || token.kind == Token::Kind::Word || token.kind == Token::Kind::String;
}

}  // namespace

Expr Syntax::rest() {
  Expr expr = start(Expr::Kind::Rest);
  expect("...");
  if (token_.kind == Token::Kind::Word) expr.name = advance().text;
  finish(expr);
  return expr;
}

Expr Syntax::argument() { return at("...") ? rest() : singleArgument(); }

Expr Syntax::singleArgument() {
  std::string keyword;
  Passing passing = Passing::Positional;
  if (at("after") && startsWait(peek())) {
    advance();
    passing = Passing::After;
  }
  if (token_.kind == Token::Kind::Word || token_.kind == Token::Kind::String) {
    const Token next = peek();
    if (next.is("=")) {
      if (passing != Passing::After) passing = Passing::Keyword;
      keyword = name("a name");
      advance();
    } else if ((at("captures") && next.kind == Token::Kind::Variable) ||
               (at("body") && next.kind == Token::Kind::Label)) {
      passing = advance().is("body") ? Passing::Body : Passing::Captured;
    }
  }
  Expr expr = keyword.empty() ? item() : expression();
  if (!keyword.empty()) expr.keyword = std::move(keyword);
  expr.passing = passing;
  return expr;
}

std::vector<Expr> Syntax::arguments() {
  std::vector<Expr> exprs;
  expect("(");
  if (!at(")")) exprs.reserve(kUsualItems);
  commaSeparated(")", [&] { exprs.push_back(argument()); });
  return exprs;
}

}  // namespace graphmatch
