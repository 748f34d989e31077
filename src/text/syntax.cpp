#include "text/syntax.h"

#include <utility>

#include "base/word_list.h"
#include "dialect/semantics.h"
#include "graphmatch/base/limits.h"
#include "text/source.h"

namespace graphmatch {
namespace {

std::string describeToken(const Token& token) {
  if (token.kind == Token::Kind::End) return "the end of the file";
  return token.kind == Token::Kind::Newline ? "the end of the line" : quote(token.text);
}

}  // namespace

Expr Definition::asTensor() const {
  const Expr& plainType = type->is(Expr::Kind::Quantised) ? type->children[0] : *type;
  Expr tensor{.kind = Expr::Kind::Function, .where = type->where, .name = "tensor", .children = {plainType}};
  if (content) tensor.children.push_back(*content);
  return tensor;
}

Syntax::Syntax(const Lexer& lexer, Scratch& scratch) : lexer_(lexer), scratch_(scratch), token_(lexer_.next()) {
  skipLineEnds();
}

Token Syntax::advance() {
  previousEnd_ = token_.text.data() + token_.text.size();
  return std::exchange(token_, lexer_.next());
}

void Syntax::failExpecting(std::string_view what) const {
  failAt(token_.where, "expected ", what, ", found ", describeToken(token_));
}

std::string Syntax::name(std::string_view what) {
  if (token_.kind == Token::Kind::String) return advance().content();
  if (token_.kind != Token::Kind::Word) failExpecting(what);
  return std::string(advance().text);
}

void Syntax::skipLineEnds() {
  while (token_.kind == Token::Kind::Newline) advance();
}

void Syntax::endLine() {
  if (token_.kind != Token::Kind::Newline && !atEnd()) failExpecting("the end of the line");
  items_ = 0;
  skipLineEnds();
}

std::pair<std::string, Location> Syntax::restOfStatement() {
  auto rest = lexer_.restOfStatement();
  advance();
  skipLineEnds();
  return rest;
}

void Syntax::commaSeparated(std::string_view closing, absl::FunctionRef<void()> parse) {
  while (!accept(closing)) {
    ++items_;
    if (items_ > limits::kListItems) failAt(token_.where, "the statement has more than ", limits::kListItems, " items");
    parse();
    if (!accept(",") && !at(closing)) failExpecting(cat("',' or ", quote(closing)));
  }
}

Definition Syntax::definition() {
  Definition defined{.constant = accept("const")};
  defined.where = token_.where;
  if (token_.kind != Token::Kind::Variable) failExpecting("a name such as %x");
  defined.name = advance().content();
  defined.optional = accept("?");
  if (!accept(":")) return defined;
  defined.type = unary();
  if (at("{")) defined.type = quantised(*std::move(defined.type));
  return defined;
}

Expr Syntax::quantised(Expr type) {
  Expr whole{.kind = Expr::Kind::Quantised, .where = type.where, .text = type.text};
  whole.children.push_back(std::move(type));
  expect("{");
  commaSeparated("}", [&] {
    const Expr& field = whole.children.emplace_back(argument());
    if (!isAmong(field.keyword, "scale zero_point axis scheme"))
      failAt(field.where, "expected scale=, zero_point= or axis=, found ",
             quote(field.keyword.empty() ? field.text : field.keyword));
  });
  whole.text = {whole.text.data(), previousEnd_};
  return whole;
}

std::vector<Definition> Syntax::header() {
  std::vector<Definition> inputs;
  expect("(");
  commaSeparated(")", [&] {
    const char* first = token_.text.data();
    Definition& input = inputs.emplace_back(definition());
    if (input.constant && accept("=")) input.content = expression();
    input.text = {first, previousEnd_};
  });
  expect(":");
  skipLineEnds();
  items_ = 0;
  return inputs;
}

Statement Syntax::statement() {
  Statement statement{.where = token_.where};
  statement.keep = at("keep") && !peek().is("(");
  if (statement.keep) advance();
  if (token_.kind == Token::Kind::Variable) {
    do {
      statement.definitions.push_back(definition());
    } while (accept(","));
    expect("=");
    skipLineEnds();
  } else if (atEnd() || isAmong(token_.text, "where replace rule pattern graph subgraph function op")) {
    failExpecting("a statement or 'return'");
  }
  statement.expr = expression();
  endLine();
  return statement;
}

std::vector<Expr> Syntax::returnStatement() {
  expect("return");
  std::vector<Expr> results;
  if (at("(")) {
    results = arguments();
  } else {
    do {
      results.push_back(expression());
    } while (accept(","));
  }
  endLine();
  return results;
}

Dialect Syntax::dialectName() {
  std::vector<std::string> names;
  for (const Semantics* dialect : allSemantics()) {
    const DialectTraits& traits = dialect->traits();
    if (accept(traits.name)) return traits.dialect;
    if (traits.dialect != Dialect::Generic) names.push_back(quote(traits.name));
  }
  failExpecting(cat(join(names, ", "), " or ", quote(nameOf(Dialect::Generic))));
}

void Syntax::dialectHeader(ModelInfo& info) {
  if (!accept("dialect")) return;
  info.dialect = dialectName();
  for (const Expr& version : at("(") ? arguments() : std::vector<Expr>()) {
    if (version.name == "functional") {
      info.functional = true;
    } else if (version.literal.is(Term::Kind::Int)) {
      info.opsets[version.keyword] = version.literal.asInt();
    } else {
      failAt(version.where, "expected a version such as 17 or acme=1");
    }
  }
  endLine();
}

}  // namespace graphmatch
