#include "codecs/prototext/counting.h"

#include <vector>

#include "codecs/prototext/scanner.h"

namespace graphmatch::prototext {

void countValues(std::string_view text, absl::FunctionRef<void(std::string_view name)> count) {
  Scanner scanner(text, text);
  std::string_view name;
  std::vector<std::string_view> outerNames;  // One for each open bracket.
  for (scanner.takeSpace(); !scanner.atEnd(); scanner.takeSpace()) {
    const char next = scanner.rest().front();
    if (next == '{' || next == '<' || next == '[') {
      scanner.checkNesting(outerNames.size());
      scanner.take(next);
      outerNames.push_back(name);
      if (next != '[') count(name);
    } else if ((next == '}' || next == '>' || next == ']') && !outerNames.empty()) {
      scanner.take(next);
      name = outerNames.back();
      outerNames.pop_back();
    } else if (next == '"' || next == '\'') {
      scanner.takeStrings();
      count(name);
    } else if (const std::string_view word = scanner.takeWord(); word.empty()) {
      scanner.take(next);
    } else {
      scanner.takeSpace();
      const bool namesField = scanner.atAnyOf(":{<[");
      if (namesField) {
        name = word;
      } else {
        count(name);
      }
    }
  }
}

}  // namespace graphmatch::prototext
