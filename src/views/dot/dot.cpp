#include "views/dot/dot.h"

#include <algorithm>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/status.h"
#include "base/text.h"
#include "ir/lookup.h"
#include "views/dot/edges.h"
#include "views/dot/folding.h"
#include "views/dot/hierarchy.h"
#include "views/dot/html.h"
#include "views/dot/labels.h"
#include "views/dot/palette.h"

namespace graphmatch::dot {
namespace {

constexpr std::string_view kPreamble = R"(digraph model {
  graph [fontname="Helvetica", fontsize=10, fontcolor="#5f6368", labeljust=l]
  graph [compound=true, newrank=true, nodesep=0.25, ranksep=0.15]
  node [fontname="Helvetica", fontsize=11, shape=box, margin="0.12,0.04", height=0.25]
  node [style="rounded,filled", color="#80868b", fillcolor=white]
  edge [fontname="Helvetica", fontsize=9, fontcolor="#5f6368", color="#80868b", arrowsize=0.6]
)";
constexpr std::string_view kModuleStyle = R"(style="rounded,filled"; color="#dadce0"; fillcolor="#5f63680a")";
constexpr std::string_view kGraphStyle = R"(style="rounded,dashed"; color="#80868b")";
constexpr Colours kTerminalColours = {"#ffffff", "#202124"};
constexpr Colours kGroupColours = {"#f8f9fa", "#5f6368"};

std::string colourAttributes(const Colours& colours) {
  return cat(", fillcolor=\"", colours.fill, "\", color=\"", colours.border, '"');
}

/// Boxes are `n<number>`, so that no text from the model is ever anything but a label.
class DotWriter {
 public:
  DotWriter(Operators& operators, const Selection& selection, Output& out)
      : selection_(selection), labels_(operators, selection), palette_(operators), out_(out) {}

  void write(const Part& root, const std::vector<Edge>& edges, Detail detail) {
    hasHighlights_ = !highlightsIn(root).empty();
    for (const Edge& edge : edges) {
      if (!edge.isDrawn) undrawn_[edge.to].push_back(&edge);
    }
    out_.write(kPreamble);
    writeChildren(root, "");
    for (const Edge& edge : edges) {
      if (edge.isDrawn) writeEdge(edge);
    }
    if (detail == Detail::Readable && !hasHighlights_) writeLegend();
    out_.write("}\n");
  }

 private:
  void writeChildren(const Part& parent, std::string_view within) {
    for (const Part& part : parent.children) {
      if (part.hasBox()) writeBox(part, within);
      if (!part.isOpen) continue;
      if (part.kind == Part::Kind::Module) {
        writeCluster(part, labels_.nameOf(part, within), kModuleStyle, part.name);
      } else if (part.kind == Part::Kind::Graph) {
        const Node* owner = part.graph->owner();
        writeCluster(part, labels_.nameOf(part, within), kGraphStyle, owner ? modulePathOf(*owner) : "");
      } else {
        writeChildren(part, within);
      }
    }
  }

  void writeCluster(const Part& part, std::string_view title, std::string_view style, std::string_view path) {
    line("subgraph cluster_", numberOf(part), " {");
    ++indent_;
    line("label=<", title, ">; ", style);
    writeChildren(part, path);
    --indent_;
    line('}');
  }

  void writeBox(const Part& part, std::string_view within) {
    const auto undrawn = undrawn_.find(&part);
    const std::string label = labels_.ofBox(part, within, undrawn == undrawn_.end() ? Edges() : undrawn->second);
    line('n', numberOf(part), " [label=<", label, '>', styleOf(part), ']');
  }

  std::string styleOf(const Part& part) {
    std::string style;
    if (part.isGroup()) style = ", shape=box3d, style=filled";
    if (part.node && part.node == selection_.centre()) style = ", penwidth=3";

    const std::vector<const Colours*> highlights = highlightsIn(part);
    if (highlights.size() > 1) {
      const std::string fills = join(highlights, ":", [](const Colours* colours) { return colours->fill; });
      return ", style=striped" + colourAttributes({fills, kGroupColours.border});
    }
    return style + colourAttributes(highlights.empty() ? plainColoursOf(part) : *highlights.front());
  }

  Colours plainColoursOf(const Part& part) {
    if (part.isGroup()) return kGroupColours;
    if (part.kind != Part::Kind::Call) return kTerminalColours;
    Colours colours = palette_.swatchOf(*part.node).colours;
    if (hasHighlights_) colours.fill = "#ffffff";  // Then only they are filled, so that they stand out.
    return colours;
  }

  /// The distinct colours of the nodes that `part` stands for.
  std::vector<const Colours*> highlightsIn(const Part& part) const {
    std::vector<const Colours*> found;
    const auto note = [&](const Part& member) {
      const Colours* colours = member.node ? selection_.highlightOf(*member.node) : nullptr;
      if (colours && std::ranges::count(found, colours) == 0) found.push_back(colours);
    };
    if (part.kind == Part::Kind::Call && part.isOpen) {
      note(part);
    } else {
      forEachPart(part, note);
    }
    return found;
  }

  void writeEdge(const Edge& edge) {
    std::string attributes;
    if (const std::string label = Labels::ofEdge(edge); !label.empty()) attributes = cat("label=<  ", label, '>');
    if (edge.kind == Edge::Kind::Wait) attributes = "style=dotted";
    if (edge.kind == Edge::Kind::Runs) attributes = "style=dashed";
    if (edge.frame) append(attributes, ", lhead=cluster_", numberOf(*edge.frame));
    line('n', numberOf(*edge.from), " -> n", numberOf(*edge.to), attributes.empty() ? "" : cat(" [", attributes, ']'));
  }

  /// It comes last, or the clusters would inherit it.
  void writeLegend() {
    const std::string cells = join(palette_.legend(), "", [](const Swatch* swatch) {
      return cat("<td bgcolor=\"", swatch->colours.fill, "\">", smallPrint(swatch->name), "</td>");
    });
    if (!cells.empty()) line(R"(label=<<table border="0" cellpadding="3"><tr>)", cells, "</tr></table>>");
  }

  size_t numberOf(const Part& part) { return numbers_.try_emplace(&part, numbers_.size()).first->second; }

  template <typename... Pieces>
  void line(const Pieces&... pieces) {
    line_.assign(2 * indent_, ' ');
    append(line_, pieces..., '\n');
    out_.write(line_);
  }

  using Edges = std::vector<const Edge*>;

  const Selection& selection_;
  Labels labels_;
  Palette palette_;
  Output& out_;
  bool hasHighlights_ = false;
  absl::flat_hash_map<const Part*, Edges> undrawn_;  // By the box that they lead to.
  absl::flat_hash_map<const Part*, size_t> numbers_;
  std::string line_;
  size_t indent_ = 1;
};

}  // namespace

absl::Status write(const Model& model, const ViewOptions& options, Detail detail, Output& out) {
  Operators operators(model);
  Selection selection(operators, options, detail);
  if (!options.around.empty()) {
    GM_ASSIGN_OR_RETURN(const Node* centre, findCall(model, options.around));
    selection.narrowTo(*centre, options.hops);
  }
  Part root = hierarchyOf(model, selection);
  unfold(root, options, detail);
  DotWriter(operators, selection, out).write(root, edgesOf(root, operators, detail), detail);
  return absl::OkStatus();
}

}  // namespace graphmatch::dot
