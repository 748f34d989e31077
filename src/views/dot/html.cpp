#include "views/dot/html.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"

namespace graphmatch::dot {

std::string htmlText(std::string_view text, size_t mostCharacters) {
  const std::string clean = printable(text.substr(0, 8 * mostCharacters));
  std::string_view rest = clean;
  std::string html;
  for (size_t count = 0; !rest.empty() && count < mostCharacters; ++count) {
    const std::string_view character = rest.substr(0, std::max<size_t>(utf8SequenceLength(rest), 1));
    rest.remove_prefix(character.size());
    if (character == "\\") {
      html += "\\\\";  // Even in HTML, Graphviz would expand `\N`.
    } else if (character == "\uFFFE" || character == "\uFFFF") {
      html += "\uFFFD";  // XML forbids the two.
    } else if (character.find_first_of("&<>\"{}") == 0) {
      append(html, "&#", static_cast<int>(character[0]), ';');
    } else {
      html += character;
    }
  }
  if (html.empty()) return " ";
  if (!rest.empty()) html += "…";
  return html;
}

std::string smallPrint(std::string_view html) {
  return cat(R"(<font point-size="9" color="#4a4e52">)", html, "</font>");
}

std::string detailLine(std::string_view html) { return html.empty() ? "" : cat(html, "<br/>"); }

std::string titled(std::string_view title, std::string_view details) {
  if (details.empty()) return std::string(title);
  // Within one cell, Graphviz lets lines of different sizes overlap.
  return cat(R"(<table border="0" cellspacing="1" cellpadding="0"><tr><td>)", title, "</td></tr><tr><td>",
             smallPrint(details), "</td></tr></table>");
}

}  // namespace graphmatch::dot
