#include <algorithm>
#include <map>

#include <absl/strings/ascii.h>

#include "base/encoding.h"
#include "base/string_map.h"
#include "graphmatch/base/limits.h"
#include "text/graph_readers.h"
#include "text/lexer.h"

namespace graphmatch {
namespace {

/// One input of a node: the column `shift` places from its own, or a labelled node.
struct Reference {
  Location where;
  int64_t shift = 0;
  std::string_view label;
};

/// A node as a line spells it.
struct Cell {
  Location where;
  size_t column = 0;
  std::string_view op;
  std::vector<Reference> inputs;
  std::string_view label;

  bool isPlaceholder() const { return op == "Placeholder" || op == "PlaceHolder"; }
};

/// Splits one line into cells.
class LineScanner {
 public:
  LineScanner(std::string_view line, uint32_t number) : line_(line.substr(0, line.find('#'))), number_(number) {}

  std::vector<Cell> scan() {
    std::vector<Cell> cells;
    while (skipSpace()) cells.push_back(scanCell());
    return cells;
  }

 private:
  char peek() const { return at_ < line_.size() ? line_[at_] : '\0'; }
  Location here() const { return {number_, static_cast<uint32_t>(at_ + 1)}; }
  bool atCellEnd() const { return at_ == line_.size() || spaceLength(line_.substr(at_)) > 0; }
  std::string found() const {
    const std::string_view rest = line_.substr(at_);
    return atCellEnd() ? "nothing" : quote(rest.substr(0, std::max<size_t>(1, utf8SequenceLength(rest))));
  }

  /// Returns whether another cell follows.
  bool skipSpace() {
    std::optional<Location> tab;
    while (const size_t length = spaceLength(line_.substr(at_))) {
      if (peek() == '\t' && !tab) tab = here();
      extraBytes_ += length == 3 ? length : length - 1;
      at_ += length;
    }
    if (at_ < line_.size() && tab) failAt(*tab, "a tab makes the column ambiguous; use spaces");
    return at_ < line_.size();
  }

  std::string_view scanName(std::string_view what) {
    const size_t start = at_;
    if (!absl::ascii_isalpha(peek()) && peek() != '_') failAt(here(), "expected ", what, ", found ", found());
    while (absl::ascii_isalnum(peek()) || peek() == '_' || peek() == '.') ++at_;
    return line_.substr(start, at_ - start);
  }

  Cell scanCell() {
    Cell cell{.where = here(), .column = at_ - extraBytes_};
    cell.op = scanName("an operator name");
    scanInput(cell.inputs);
    while (peek() == '+') {
      ++at_;
      scanInput(cell.inputs);
    }
    if (peek() == '@') {
      ++at_;
      cell.label = scanName("a label after @");
    }
    if (atCellEnd()) return cell;
    if (peek() == '{' && cell.label.empty()) failAt(here(), "expected '+' between a shift and {name}");
    const bool startsInput = std::string_view("+<>{").find(peek()) != std::string_view::npos;
    if (startsInput) failAt(here(), "the label must come after the inputs");
    failAt(here(), "unexpected ", found(), peek() == '(' ? "; SSA text starts with 'graph(...):'" : "");
  }

  /// Scans what stands between two plus signs.
  void scanInput(std::vector<Reference>& inputs) {
    if (peek() == '{') {
      while (peek() == '{') inputs.push_back(scanLabelReference());
      return;
    }
    Reference input{here()};
    for (const char direction = peek(); peek() == '<' || peek() == '>'; ++at_) {
      if (peek() != direction) failAt(here(), "one input cannot mix < and >");
      input.shift += direction == '<' ? -1 : 1;
    }
    inputs.push_back(input);
  }

  Reference scanLabelReference() {
    ++at_;
    Reference input{here()};
    input.label = scanName("a label after {");
    if (peek() != '}') failAt(here(), "expected '}', found ", found());
    ++at_;
    return input;
  }

  std::string_view line_;
  uint32_t number_;
  size_t at_ = 0;
  size_t extraBytes_ = 0;  // Of wide spaces, which count as one column.
};

class TextGraphBuilder {
 public:
  /// A node or an input of the graph. Inputs are made only if something reads them, which is not known until the end.
  struct Vertex {
    Cell cell;
    std::vector<size_t> operands;
    bool isInput = false;
    bool isRead = false;
  };

  /// Every cell reads the columns as the lines above left them.
  void addLine(const std::vector<Cell>& cells) {
    for (const Cell& cell : cells) {
      if (!cell.isPlaceholder() && !columns_.contains(cell.column)) {
        columns_[cell.column] = add({.isInput = true});
      } else if (cell.isPlaceholder()) {
        columns_.emplace(cell.column, kNothing);
      }
    }
    std::vector<size_t> added;
    added.reserve(cells.size());
    for (const Cell& cell : cells) added.push_back(addCell(cell));
    for (size_t i = 0; i < cells.size(); ++i) {
      columns_[cells[i].column] = added[i];
      if (!cells[i].label.empty() && !labels_.emplace(cells[i].label, added[i]).second) {
        failAt(cells[i].where, "the label ", quote(cells[i].label), " is defined twice");
      }
    }
  }

  std::vector<Location> build(Graph& graph) const {
    std::vector<Value*> values(vertices_.size());
    std::vector<Value*> outputs;
    std::vector<Location> locations;
    size_t count = 0;
    for (size_t i = 0; i < vertices_.size(); ++i) {
      if (!vertices_[i].isInput || !vertices_[i].isRead) continue;
      values[i] = graph.addInput({cat(++count)});
      graph.setName(values[i]->producer(), vertices_[i].cell.label);
    }
    for (size_t i = 0; i < vertices_.size(); ++i) {
      const Vertex& vertex = vertices_[i];
      if (vertex.isInput) continue;
      std::vector<Argument> arguments;
      arguments.reserve(vertex.operands.size());
      for (const size_t operand : vertex.operands) arguments.push_back(Argument::positional(values[operand]));
      const std::string name = cat(++count);
      const ValueSpec result{name};
      values[i] = graph.append({vertex.cell.op, vertex.cell.label, arguments, {&result, 1}})->result();
      locations.push_back(vertex.cell.where);
      if (!vertex.isRead) outputs.push_back(values[i]);
    }
    if (locations.empty()) failAt({1, 1}, "the text has no nodes");
    graph.setOutputs(outputs);
    return locations;
  }

 private:
  static constexpr size_t kNothing = SIZE_MAX;

  size_t add(Vertex vertex) {
    if (vertices_.size() > limits::kNodes)
      failAt(vertex.cell.where, "the text has more than ", limits::kNodes, " nodes");
    vertices_.push_back(std::move(vertex));
    return vertices_.size() - 1;
  }

  size_t addCell(const Cell& cell) {
    Vertex vertex{.cell = cell, .isInput = cell.isPlaceholder()};
    if (vertex.isInput) {
      const bool plain = cell.inputs.size() == 1 && cell.inputs[0].shift == 0 && cell.inputs[0].label.empty();
      if (!plain) failAt(cell.where, "a placeholder has no inputs");
      return add(std::move(vertex));
    }
    for (const Reference& input : cell.inputs) {
      vertex.operands.push_back(input.label.empty() ? shifted(cell.column, input) : labelled(input));
      vertices_[vertex.operands.back()].isRead = true;
    }
    return add(std::move(vertex));
  }

  size_t shifted(size_t from, const Reference& input) const {
    auto column = columns_.find(from);
    for (int64_t step = 0; step > input.shift; --step, --column) {
      if (column == columns_.begin()) failAt(input.where, "this shifts past the first column");
    }
    for (int64_t step = 0; step < input.shift; ++step) {
      ++column;
      if (column == columns_.end()) failAt(input.where, "this shifts past the last column");
    }
    if (column->second == kNothing) failAt(input.where, "a placeholder can be read only from the lines below it");
    return column->second;
  }

  size_t labelled(const Reference& input) const {
    if (const auto found = labels_.find(input.label); found != labels_.end()) return found->second;
    std::vector<std::string_view> known;
    known.reserve(vertices_.size());
    for (const Vertex& vertex : vertices_) known.push_back(vertex.cell.label);
    failAt(input.where, "no earlier line has the label ", quote(input.label), didYouMean(input.label, known));
  }

  std::vector<Vertex> vertices_;
  std::map<size_t, size_t> columns_;  // From the offset of a column to its latest vertex.
  ViewMap<size_t> labels_;
};

}  // namespace

std::vector<Location> readTextGraph(std::string_view text, Graph& graph) {
  TextGraphBuilder builder;
  uint32_t number = 0;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    builder.addLine(LineScanner(line, ++number).scan());
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return builder.build(graph);
}

}  // namespace graphmatch
