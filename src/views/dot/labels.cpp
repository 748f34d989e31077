#include "views/dot/labels.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "base/text.h"
#include "dialect/binding.h"
#include "ir/contents.h"
#include "ir/spelling.h"
#include "ir/waiting.h"
#include "views/dot/html.h"

namespace graphmatch::dot {
namespace {

constexpr size_t kNameWidth = 44;
constexpr size_t kLineWidth = 52;
constexpr size_t kMostLines = 4;
constexpr size_t kMostOperatorsListed = 4;
constexpr int kDigits = 6;
constexpr int64_t kMostElementsListed = 6;

/// `items` after commas, filled into a few short lines.
std::string filledLines(const std::vector<std::string>& items) {
  std::vector<std::string> lines;
  for (const std::string& item : items) {
    if (!lines.empty() && lines.back().size() + item.size() < kLineWidth) {
      append(lines.back(), ", ", item);
    } else if (lines.size() < kMostLines) {
      lines.push_back(item);
    } else {
      lines.back() += ", …";
      break;
    }
  }
  return join(lines, "", [](const std::string& line) { return detailLine(htmlText(line)); });
}

/// The first few of `html` after an arrow, on one line.
std::string arrowLine(std::string_view arrow, std::vector<std::string> html) {
  constexpr size_t kMostNamed = 3;
  if (html.empty()) return "";
  html.erase(std::unique(html.begin(), html.end()), html.end());
  if (html.size() > kMostNamed + 1) {
    html[kMostNamed] = cat(html.size() - kMostNamed, " more");
    html.resize(kMostNamed + 1);
  }
  return detailLine(cat(arrow, ' ', join(html, ", ")));
}

/// `path` from `within` on. An index keeps the name before it, as in `layers.3`.
std::string_view relativePath(std::string_view path, std::string_view within) {
  if (within.empty() || !path.starts_with(within)) return path;
  const std::string_view rest = path.substr(std::min(path.size(), within.size() + 1));
  if (!parseInt(rest)) return rest;
  const size_t separator = within.find_last_of("./");
  return separator == std::string_view::npos ? path : path.substr(separator + 1);
}

std::string typeText(const Value& value) {
  return value.type().kind == Type::Kind::Unknown ? "" : value.type().toString();
}

std::string_view shownNameOf(const Value& value) { return value.isWeight() ? keyOrNameOf(value) : value.name(); }

/// Values are edges and graphs are clusters; anything else has to be spelt out.
bool needsSpelling(const Term& term) {
  if (term.is(Term::Kind::List)) {
    return term.items().empty() || std::any_of(term.items().begin(), term.items().end(), needsSpelling);
  }
  return !term.isNone() && !term.asValue() && !term.asGraph();
}

std::string literalText(const Term& term) {
  return term.is(Term::Kind::Float) ? formatDouble(term.asFloat(), kDigits) : spell(term);
}

/// The numbers of a constant scalar or of a short list of integers, such as a shape; otherwise empty.
std::string contentText(const Value& weight) {
  const Term* stated = weight.producer()->argument("value");
  const Tensor* tensor = stated ? stated->asTensor() : weight.constant();
  if (!tensor || tensor->dims.size() > 1 || tensor->elementCount() > kMostElementsListed) return "";
  if (weight.type().quantisation) return "";
  std::string text;
  if (isInteger(tensor->dtype) && tensor->dtype != DType::U64) {
    if (const auto numbers = tensor->toInts(); numbers.ok()) text = join(*numbers, ", ");
  } else if (isFloating(tensor->dtype) && tensor->dims.empty()) {
    if (const auto numbers = tensor->toDoubles(); numbers.ok()) text = formatDouble(numbers->front(), kDigits);
  }
  return text.empty() || tensor->dims.empty() ? text : cat('[', text, ']');
}

/// The last level of a weight's name: the box that lists it tells the rest.
std::string_view shortNameOf(const Value& weight) {
  const std::string_view name = shownNameOf(weight);
  const size_t separator = name.find_last_of("./");
  const bool endsInWord = separator != std::string_view::npos && !parseInt(name.substr(separator + 1));
  return endsInWord ? name.substr(separator + 1) : name;
}

std::string inputLine(const Value& value) {
  const std::string text = value.role() == Role::Literal ? spell(value.stored().literal) : typeText(value);
  return text.empty() ? "" : detailLine(htmlText(text));
}

bool isNamed(const Part& part) { return part.kind != Part::Kind::Call || part.node->label() != part.node->op(); }

/// The first or the last part in `part` that has a name of its own.
const Part* endOf(const Part* part, bool isLast) {
  if (part->kind != Part::Kind::Stretch && part->kind != Part::Kind::Repeats) return part;
  const std::vector<Part>& parts = part->children;
  if (std::ranges::none_of(parts, isNamed)) return isLast ? &parts.back() : &parts.front();
  const Part& end =
      isLast ? *std::find_if(parts.rbegin(), parts.rend(), isNamed) : *std::ranges::find_if(parts, isNamed);
  return endOf(&end, isLast);
}

}  // namespace

std::string Labels::nameOf(const Part& part, std::string_view within) const {
  switch (part.kind) {
    case Part::Kind::Input:
    case Part::Kind::Call: return htmlText(part.node->label(), kNameWidth);
    case Part::Kind::Output: {
      const std::string_view name = part.node->operands()[part.outputIndex]->name();
      return htmlText(name.empty() ? "output" : name);
    }
    case Part::Kind::Graph: return htmlText(part.name);
    case Part::Kind::Module: return htmlText(relativePath(part.name, within));
    case Part::Kind::Stretch:
    case Part::Kind::Repeats: break;
  }
  return cat(nameOf(*endOf(&part, false), within), " … ", nameOf(*endOf(&part, true), within));
}

std::string Labels::ofBox(const Part& part, std::string_view within, std::span<const Edge* const> undrawn) const {
  std::vector<std::string> sources;
  for (const Edge* edge : undrawn) sources.push_back(nameOf(*edge->from, within));
  const std::string sourceLine = arrowLine("←", std::move(sources));

  if (part.isGroup()) return titled(cat("<b>", nameOf(part, within), "</b>"), groupLines(part) + sourceLine);
  if (part.kind == Part::Kind::Output) return titled(nameOf(part, within), sourceLine);
  if (part.kind == Part::Kind::Input) {
    const Value& input = *part.node->result();
    return titled(htmlText(shownNameOf(input)), inputLine(input) + borderLines(*part.node));
  }
  const Node& call = *part.node;
  std::string details = cat(nameLine(call, within), weightLines(call), argumentLines(call));
  if (!part.isOpen && part.calls > 1) details += detailLine(cat(counted(part.calls - 1, "call"), " inside"));
  append(details, sourceLine, borderLines(call));
  return titled(cat("<b>", htmlText(operators_.names().shortLabel(call.op())), "</b>"), details);
}

/// The name of a call and its module, as far as they tell something new.
std::string Labels::nameLine(const Node& call, std::string_view within) const {
  const std::string_view name = call.label();
  const std::string_view module = relativePath(modulePathOf(call), within);
  const bool nameIsOperator = name == call.op() || name == operators_.names().shortLabel(call.op());
  const bool nameTellsModule = name == module || name.find('/') != std::string_view::npos;
  std::vector<std::string> words;
  if (!nameIsOperator) words.push_back(htmlText(name, kNameWidth));
  if (!module.empty() && !nameTellsModule) words.push_back(cat("in ", htmlText(module, kNameWidth)));
  return words.empty() ? "" : detailLine(cat("<i>", join(words, " "), "</i>"));
}

std::string Labels::groupLines(const Part& part) const {
  if (part.calls == 0) return detailLine(counted(part.children.size(), "value"));
  size_t highlighted = 0;
  forEachPart(part, [&](const Part& member) {
    if (member.node && selection_.highlightOf(*member.node)) ++highlighted;
  });
  std::string counts = counted(part.calls, "call");
  if (part.kind == Part::Kind::Repeats) counts = cat(part.copies, " more of the same, ", counts);
  if (highlighted > 0) append(counts, ", ", highlighted, " coloured");
  return detailLine(counts) + commonestOperators(part);
}

/// The literal arguments that are not at their defaults.
std::string Labels::argumentLines(const Node& call) const {
  absl::flat_hash_set<const Argument*> defaults;
  if (const Signature* signature = operators_.signatureOf(call)) {
    const Binding binding = bindArguments(*signature, call.arguments());
    for (size_t i = 0; i < binding.given.size(); ++i) {
      const Argument* given = binding.given[i];
      if (given && isDefault(signature->parameters[i], given->term)) defaults.insert(given);
    }
  }
  std::vector<std::string> items;
  for (const Argument& argument : call.arguments()) {
    if (!needsSpelling(argument.term) || defaults.contains(&argument)) continue;
    items.push_back(cat(argument.name, argument.name.empty() ? "" : "=", literalText(argument.term)));
  }
  return filledLines(items);
}

/// Neighbours of one type share it, as in `weight, bias: f32[8]`.
std::string Labels::weightLines(const Node& call) const {
  std::vector<const Value*> weights;
  for (const Value* operand : readOperandsOf(call)) {
    if (const Value* weight = selection_.weightBehind(*operand)) weights.push_back(weight);
  }
  std::vector<std::string> items;
  for (size_t i = 0; i < weights.size(); ++i) {
    const Value& weight = *weights[i];
    if (std::string content = contentText(weight); !content.empty()) {
      items.push_back(std::move(content));
      continue;
    }
    const Value* next = i + 1 < weights.size() ? weights[i + 1] : nullptr;
    const bool sharesType = next && typeText(*next) == typeText(weight) && contentText(*next).empty();
    const std::string type = sharesType ? "" : typeText(weight);
    items.push_back(cat(shortNameOf(weight), type.empty() ? "" : ": ", type));
  }
  return filledLines(items);
}

/// Names the neighbours of `node` that are outside a neighbourhood.
std::string Labels::borderLines(const Node& node) const {
  if (!selection_.centre()) return "";
  std::vector<std::string> sources;
  for (const Value* operand : node.operands()) {
    const Node& source = *operand->producer();
    const bool isOutside = !selection_.weightBehind(*operand) && !selection_.has(source);
    if (isOutside) sources.push_back(htmlText(source.label(), kNameWidth));
  }
  std::vector<std::string> users;
  for (const Value* result : node.results()) {
    for (const Use* use : result->uses()) {
      const Node& user = *use->user();
      if (!selection_.has(user)) users.push_back(user.isCall() ? htmlText(user.label(), kNameWidth) : "output");
    }
  }
  return arrowLine("←", std::move(sources)) + arrowLine("→", std::move(users));
}

std::string Labels::commonestOperators(const Part& part) const {
  std::map<std::string_view, size_t> counts;
  forEachPart(part, [&](const Part& member) {
    if (member.kind == Part::Kind::Call) ++counts[operators_.names().shortLabel(member.node->op())];
  });
  std::multimap<size_t, std::string_view, std::greater<>> byCount;
  for (const auto& [op, count] : counts) byCount.emplace(count, op);
  std::vector<std::string> items;
  for (const auto& [count, op] : byCount) items.push_back(count == 1 ? cat(op) : cat(op, " ×", count));
  if (items.size() > kMostOperatorsListed) {
    items.resize(kMostOperatorsListed);
    items.back() += ", …";
  }
  return filledLines(items);
}

std::string Labels::ofEdge(const Edge& edge) {
  if (edge.values.empty()) return "";
  if (edge.values.size() > 1) return counted(edge.values.size(), "value");
  if (edge.from->kind == Part::Kind::Input) return "";  // It shows its own type.
  const Value& value = *edge.values.front();
  const bool isOneOfSeveral = !edge.from->isGroup() && value.producer()->results().size() > 1;
  const std::string text = isOneOfSeveral ? cat('#', value.index(), ' ', typeText(value)) : typeText(value);
  return text.empty() ? "" : htmlText(text);
}

}  // namespace graphmatch::dot
