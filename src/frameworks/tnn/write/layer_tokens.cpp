#include "frameworks/tnn/write/layer_tokens.h"

#include <algorithm>

#include "base/text.h"
#include "frameworks/tnn/file/tokens.h"

namespace graphmatch::tnn {
namespace {

bool holdsValues(const Term& term) {
  bool found = false;
  forEachLeaf(term, [&](const Term& leaf) { found = found || leaf.is(Term::Kind::Value); });
  return found;
}

/// A list is its length and then its items, as TNN's own layers spell one.
void addTokens(std::vector<std::string>& tokens, const Term& term, const Node& layer, Losses& losses) {
  switch (term.kind()) {
    case Term::Kind::Bool:
    case Term::Kind::Int: return tokens.push_back(cat(term.asInt()));
    case Term::Kind::Float: return tokens.push_back(formatDouble(term.asFloat()));
    case Term::Kind::String:
    case Term::Kind::Enum:
      tokens.push_back(asWord(term.text()));
      if (tokens.back() != term.text()) losses.add("text that is not one word", layer.label());
      return;
    case Term::Kind::List:
      tokens.push_back(cat(term.items().size()));
      for (const Term& item : term.items()) addTokens(tokens, item, layer, losses);
      return;
    case Term::Kind::Tensor: return losses.add("weights", layer.label());
    case Term::Kind::Graph: return losses.add("nested graphs", layer.label());
    case Term::Kind::None: return losses.add("absent arguments", layer.label());
    default: return losses.add("opaque arguments", layer.label());
  }
}

/// One token for each of `parameters`, with defaults for those that the layer leaves out.
std::vector<std::string> namedTokensOf(const Node& layer, const std::vector<const Parameter*>& parameters,
                                       Losses& losses) {
  std::vector<std::string> tokens;
  for (const Parameter* parameter : parameters) {
    const Term* given = layer.argument(parameter->name);
    const Term term = given && !given->isNone() ? *given : parameter->defaultValue.value_or(Term());
    const bool single = !term.isNone() && !term.is(Term::Kind::List) && !term.is(Term::Kind::Value);
    if (!single) losses.add(cat("a layer without a number for ", parameter->name), layer.label());
    addTokens(tokens, single ? term : Term::integer(0), layer, losses);
  }
  return tokens;
}

}  // namespace

std::vector<std::string> tokensOf(const Node& layer, Losses& losses) {
  std::vector<const Parameter*> named;
  if (!layer.body()) named = namedTokens(layer.op());
  const auto isNamed = [&](const Parameter* parameter) { return layer.argument(parameter->name) != nullptr; };
  const bool byName = std::any_of(named.begin(), named.end(), isNamed);
  std::vector<std::string> tokens;
  for (const Argument& argument : layer.arguments()) {
    if (argument.passing == Passing::Body || holdsValues(argument.term)) continue;
    const auto names = [&](const Parameter* parameter) { return parameter->name == argument.name; };
    if (named.empty() || argument.name.empty()) {
      addTokens(tokens, argument.term, layer, losses);
    } else if (std::none_of(named.begin(), named.end(), names)) {
      losses.add(argument.term.asTensor() ? "weights" : "unknown parameters", layer.label());
    }
  }
  if (byName) {
    // Defaults at the end are left out, unless unnamed tokens follow them.
    while (tokens.empty() && !isNamed(named.back())) named.pop_back();
    const std::vector<std::string> leading = namedTokensOf(layer, named, losses);
    tokens.insert(tokens.begin(), leading.begin(), leading.end());
  }

  return tokens;
}

void keepSpelling(std::vector<std::string>& tokens, const Node& layer) {
  const std::vector<std::string_view> words = wordsOf(layer.source());
  const size_t first = 4 + layer.operands().size() + layer.results().size();
  for (size_t i = 0; i < tokens.size() && first + i < words.size(); ++i) {
    if (literalOf(words[first + i]) == literalOf(tokens[i])) tokens[i] = words[first + i];
  }
}

}  // namespace graphmatch::tnn
