#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "graphmatch/ir/term.h"

namespace graphmatch {

/// A place in a text file, counted from 1. Line 0 means that there is no text.
struct Location {
  uint32_t line = 0;
  uint32_t column = 0;
};

/// An expression of SSA text or of a rule, as a tree. Guards and replacements are evaluated in this form.
struct Expr {
  enum class Kind : uint8_t {
    Literal,    ///< `literal`.
    Name,       ///< A bare word that is no literal.
    Variable,   ///< `%x` or `$k`; `name` includes the sigil.
    Label,      ///< `@name`: a nested graph, or with `children` the operator of a labelled call.
    Rest,       ///< `...name`.
    Wildcard,   ///< `_`.
    Near,       ///< `~child`.
    List,       ///< `[children]`.
    Choice,     ///< `child | child`.
    Operator,   ///< `name` is `+`, `==`, `and`, `??` and so on, with one or two children.
    Function,   ///< A built-in function of the children.
    Call,       ///< An operator of the model, or a fragment.
    Type,       ///< `name[children]`.
    Subscript,  ///< `child[children]`.
    Slice,      ///< `child:child:child`, among subscripts. A part that is left out is None.
    Spread,     ///< `child...`, among arguments or in a list: any number of them.
    Quantised,  ///< `child{children}`: a type, and its quantisation as named arguments.
  };

  Kind kind = Kind::Literal;
  Location where;
  std::string_view text;  ///< As written.
  std::string name;
  std::vector<std::string> otherNames;  ///< The rest of `{a, b}(...)`.
  std::string label;                    ///< The `conv` of `Conv@conv(...)`.
  std::string keyword;                  ///< The parameter that it is passed for, if it is passed by name.
  Passing passing = Passing::Positional;
  Term literal;
  std::vector<Expr> children;
  bool optional = false;       ///< `%b?`; for a Type, an unknown rank.
  bool needsConstant = false;  ///< In a replacement: a `$` name or a computation takes it, not an operator.
  bool negated = false;        ///< In a pattern: a Call of any operator but those that it names.
  int slot = -1;               ///< The variable that a Variable, Label or Rest refers to, once resolved.

  bool is(Kind other) const { return kind == other; }
};

}  // namespace graphmatch
