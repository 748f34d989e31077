#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "graphmatch/base/messages.h"
#include "graphmatch/ir/model.h"
#include "pattern/scratch.h"
#include "text/lexer.h"

namespace graphmatch {

/// A name that a graph's header or a statement defines: `const %w?: f32[8] = [...]`.
struct Definition {
  Location where;
  std::string name;  ///< With its sigil.
  bool optional = false;
  bool constant = false;
  std::optional<Expr> type;
  std::optional<Expr> content;
  std::string_view text;  ///< As written, if it is in a header.

  /// The `tensor(type, content)` that a typed constant stands for.
  Expr asTensor() const;
};

/// `[keep] [definitions =] expression`.
struct Statement {
  Location where;
  bool keep = false;
  std::vector<Definition> definitions;
  Expr expr;
};

/// How tightly a binary operator binds, loosest first. `not` binds between And and Comparison.
enum class Precedence : uint8_t { Choice, Or, And, Comparison, Default, Sum, Product, Unary };

/// The grammar that SSA text and rule files share. Throws SyntaxError.
class Syntax {
 public:
  /// String literals are copied to `scratch`.
  Syntax(const Lexer& lexer, Scratch& scratch);

  const Token& token() const { return token_; }
  bool at(std::string_view spelling) const { return token_.is(spelling); }
  bool atEnd() const { return token_.kind == Token::Kind::End; }
  Token advance();
  bool accept(std::string_view spelling) {
    if (!at(spelling)) return false;
    advance();
    return true;
  }
  /// Where the last token that was consumed ends.
  const char* previousEnd() const { return previousEnd_; }
  void expect(std::string_view spelling) {
    if (!accept(spelling)) failExpecting(quote(spelling));
  }
  [[noreturn]] void failExpecting(std::string_view what) const;

  /// A word or a string.
  std::string name(std::string_view what);

  /// Requires the end of a line, and moves past it.
  void endLine();
  void skipLineEnds();

  /// The raw text after the current token to the end of its statement, which it moves past.
  std::pair<std::string, Location> restOfStatement();

  Expr expression();

  /// `(expression, name=expression, ...)`.
  std::vector<Expr> arguments();

  /// `(definition, ...):` and the end of the line.
  std::vector<Definition> header();

  Statement statement();

  /// `return (expression, ...)` and the end of the line.
  std::vector<Expr> returnStatement();

  /// The name of a dialect.
  Dialect dialectName();

  /// The optional first line `dialect NAME(domain=version, ...)`.
  void dialectHeader(ModelInfo& info);

 private:
  // Moving an Expr is slow, so lists of arguments and of sizes start with room for this many.
  static constexpr size_t kUsualItems = 4;

  Token peek() const { return Lexer(lexer_).next(); }
  Definition definition();
  Expr argument();
  Expr rest();
  Expr singleArgument();
  Expr item();
  Expr binary(Precedence loosest);
  Expr negation();
  Expr unary();
  Expr prefixed();
  Expr power();
  Expr subscript();
  Expr primary();
  Expr variable();
  Expr label();
  Expr string();
  Expr word();
  Expr parenthesised();
  Expr list();
  Expr callOfSet();
  Expr number(const Token& digits, bool negative);
  Expr quantised(Expr type);

  // Each of these goes on with an expression that has begun, at the token `first` if it takes one.
  void addRightOperands(Precedence precedence, const Token& first, Expr& left);
  void addSubscripts(const Token& first, Expr& base);
  void addExponent(const Token& first, Expr& base);
  void addCallArguments(Expr& callee, bool mayBeFunction);
  void addSizes(Expr& element);

  /// An expression that begins at the current token. `finish` ends it with the last token that was consumed.
  Expr start(Expr::Kind kind) const;
  void finish(Expr& expr) const;

  void commaSeparated(std::string_view closing, absl::FunctionRef<void()> parse);

  Lexer lexer_;
  Scratch& scratch_;
  Token token_;
  const char* previousEnd_ = nullptr;
  int depth_ = 0;
  size_t items_ = 0;  // In the statement at hand.
};

}  // namespace graphmatch
