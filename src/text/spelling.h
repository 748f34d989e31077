#pragma once

#include <string>
#include <string_view>

#include "base/word_list.h"
#include "ir/spelling.h"
#include "pattern/functions.h"
#include "text/lexer.h"

// How names are spelt so that the parser reads them back.
namespace graphmatch {

inline std::string wordOrString(std::string_view name) {
  return isWord(name) ? std::string(name) : stringLiteral(name);
}

/// An operator's name, quoted if the grammar would take it for something else.
inline std::string spellOperator(std::string_view op) {
  const bool reserved =
      isAmong(op, "return where replace rule pattern graph subgraph function op keep not") || findKeywordFunction(op);
  return reserved ? stringLiteral(op) : wordOrString(op);
}

}  // namespace graphmatch
