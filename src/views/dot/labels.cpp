#include "views/dot/labels.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "dialect/semantics.h"
#include "ir/spelling.h"

namespace graphmatch::dot {
namespace {

constexpr size_t kMostCharacters = 64;
constexpr size_t kDetailWidth = 36;
constexpr size_t kMostDetailLines = 6;

std::string detailLine(std::string_view html) {
  return cat(R"(<br/><font point-size="9" color="#5f6368">)", html, "</font>");
}

/// Values are edges and graphs are clusters; anything else has to be spelt out.
bool needsSpelling(const Term& term) {
  if (term.is(Term::Kind::List)) {
    return term.items().empty() || std::any_of(term.items().begin(), term.items().end(), needsSpelling);
  }
  return !term.isNone() && !term.asValue() && !term.asGraph();
}

/// The literal arguments, filled into short lines.
std::vector<std::string> argumentLines(const Node& node) {
  std::vector<std::string> lines;
  for (const Argument& argument : node.arguments()) {
    if (!needsSpelling(argument.term)) continue;
    const std::string text = cat(argument.name, argument.name.empty() ? "" : "=", spell(argument.term));
    if (!lines.empty() && lines.back().size() + text.size() < kDetailWidth) {
      append(lines.back(), ", ", text);
    } else if (lines.size() < kMostDetailLines) {
      lines.push_back(text);
    } else {
      lines.emplace_back("…");
      break;
    }
  }
  return lines;
}

}  // namespace

std::string htmlText(std::string_view text) {
  const std::string clean = printable(text.substr(0, 8 * kMostCharacters));
  std::string_view rest = clean;
  std::string html;
  for (size_t count = 0; !rest.empty() && count < kMostCharacters; ++count) {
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

std::string callLabel(const Node& node) {
  const std::string_view op = semanticsOf(node.graph()).names().shortLabel(node.op());
  std::string html = cat("<b>", htmlText(op), "</b>");
  if (node.label() != op && node.label() != node.op()) html += detailLine(cat("<i>", htmlText(node.label()), "</i>"));
  for (const std::string& line : argumentLines(node)) html += detailLine(htmlText(line));
  return html;
}

std::string inputLabel(const Value& value) {
  const bool hasKey = value.isWeight() && !value.stored().key.empty();
  const std::string detail = value.role() == Role::Literal ? htmlText(spell(value.stored().literal)) : typeLabel(value);
  return cat(htmlText(hasKey ? value.stored().key : value.name()), detail.empty() ? "" : detailLine(detail));
}

std::string typeLabel(const Value& value) {
  return value.type().kind == Type::Kind::Unknown ? "" : htmlText(value.type().toString());
}

}  // namespace graphmatch::dot
