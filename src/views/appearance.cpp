#include "views/appearance.h"

#include <array>

#include "dialect/semantics.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

constexpr std::array<Colours, 8> kHighlightColours = {{
    {"#c8e6c9", "#2e7d32"},
    {"#ffe0b2", "#e65100"},
    {"#bbdefb", "#1565c0"},
    {"#f8bbd0", "#ad1457"},
    {"#fff59d", "#9e8600"},
    {"#d1c4e9", "#4527a0"},
    {"#b2ebf2", "#00838f"},
    {"#d7ccc8", "#4e342e"},
}};

std::string_view beforeLast(std::string_view text, char separator) {
  const size_t at = text.rfind(separator);
  return at == std::string_view::npos ? std::string_view() : text.substr(0, at);
}

std::string_view modulePathOfWeight(const Value& weight, Dialect dialect) {
  if (semanticsOf(dialect).traits().hasDottedModules) return beforeLast(weight.stored().key, '.');
  const Node* first = nullptr;
  for (const Use* use : weight.uses()) {
    if (!first || use->user()->order() < first->order()) first = use->user();
  }
  return first ? modulePathOf(*first) : std::string_view();
}

}  // namespace

std::string_view modulePathOf(const Node& node) {
  const ModelInfo& model = node.graph().model().info();
  if (node.kind() == Node::Kind::Placeholder) {
    return node.result()->isWeight() ? modulePathOfWeight(*node.result(), model.dialect) : std::string_view();
  }
  if (node.origin().scope) return node.origin().scope->path;
  return model.format == Format::Text && node.isCall() ? beforeLast(node.label(), '/') : std::string_view();
}

std::vector<std::string_view> moduleLevels(Dialect dialect, std::string_view path) {
  const bool hasSlashes = path.find('/') != std::string_view::npos;
  const char separator = hasSlashes && !semanticsOf(dialect).traits().hasDottedModules ? '/' : '.';
  std::vector<std::string_view> levels;
  while (!path.empty()) {
    const size_t end = path.find(separator);
    const bool isDeepest = std::ssize(levels) + 1 >= limits::kTermNesting;
    if (end == std::string_view::npos || isDeepest) {
      levels.push_back(path);
      break;
    }
    if (end > 0) levels.push_back(path.substr(0, end));
    path.remove_prefix(end + 1);
  }
  return levels;
}

Highlights::Highlights(const ViewOptions& options) : highlightNew_(options.highlightNew) {
  for (size_t group = 0; group < options.highlights.size(); ++group) {
    const Colours* colours = &kHighlightColours[group % kHighlightColours.size()];
    for (const Node* node : options.highlights[group]) colours_.emplace(node, colours);
  }
}

const Colours* Highlights::of(const Node& node) const {
  if (const auto found = colours_.find(&node); found != colours_.end()) return found->second;
  return highlightNew_ && !node.rule().empty() ? kHighlightColours.data() : nullptr;
}

}  // namespace graphmatch
