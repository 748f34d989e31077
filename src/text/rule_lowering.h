#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pattern/rule_data.h"
#include "text/source.h"
#include "text/syntax.h"
#include "text/variable_names.h"

// From the syntax of a rule to its data. Everything here throws SyntaxError.
namespace graphmatch {

/// The text of a `graph` or a `pattern`: header, statements, `return` and `where` lines.
struct Block {
  Location where;
  std::vector<Definition> inputs;
  std::vector<Statement> statements;
  std::vector<Expr> results;
  std::vector<Expr> guards;
  size_t bytes = 0;  ///< The length of the text, without the comments after it.
};

using Fragments = std::map<std::string, Block, std::less<>>;

/// Fills `pattern`, whose mode is set, from `block`, with fragments inlined. Returns the names that it defines.
VariableNames lowerPattern(const Block& block, const Fragments& fragments, const Source& source, Scratch& literals,
                           Pattern& pattern);

/// The replacement that the statements and results of `block` spell.
Replacement lowerReplacement(const Block& block, VariableNames names, const Fragments& fragments,
                             const Pattern& pattern);

}  // namespace graphmatch
