#include "graphmatch/text/parser.h"

#include <algorithm>

#include "base/log.h"
#include "graphmatch/base/limits.h"
#include "text/graph_readers.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

enum class Notation : uint8_t { Ssa, TextGraph };

size_t countWords(std::string_view text) {
  size_t words = 0;
  bool isInWord = false;
  for (const unsigned char c : text) {
    const bool isSpace = c <= ' ';
    if (!isSpace && !isInWord) ++words;
    isInWord = !isSpace;
  }
  return words;
}

/// Refuses too large a graph before building it. A node is a call in SSA text, and a word in a TextGraph.
void checkNodeCount(Notation notation, std::string_view text) {
  const size_t count = notation == Notation::Ssa ? std::count(text.begin(), text.end(), '(') : countWords(text);
  if (count > limits::kNodes) failAt({1, 1}, "the text has more than ", limits::kNodes, " nodes");
}

absl::StatusOr<std::unique_ptr<Model>> readAs(Notation notation, const Source& source, const GraphRegistry* registry) {
  return catchingSyntaxErrors(source, [&] {
    checkNodeCount(notation, source.text);
    auto model = std::make_unique<Model>();
    if (notation == Notation::Ssa) {
      readSsa(source, registry, *model);
    } else {
      readTextGraph(source.text, model->graph());
      model->info().dialect = impliedDialect(*model);
    }
    return model;
  });
}

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> readTextModel(std::string_view raw, std::string_view fileName) {
  const Source source(fileName, raw);
  return readAs(startsWithKeyword(source.text) ? Notation::Ssa : Notation::TextGraph, source, nullptr);
}

absl::Status GraphRegistry::registerGraph(const std::string& name, std::shared_ptr<const Graph> graph) {
  if (!graph) return invalid("cannot register ", quote(name), ": the graph is null");
  if (!graphs_.emplace(name, std::move(graph)).second) return invalid(quote(name), " is already registered");
  return absl::OkStatus();
}

std::shared_ptr<const Graph> GraphRegistry::getGraph(std::string_view name) const {
  const auto found = graphs_.find(name);
  return found == graphs_.end() ? nullptr : found->second;
}

bool Parser::keep(absl::StatusOr<std::unique_ptr<Model>> parsed) {
  status_ = parsed.status();
  graph_ = nullptr;
  if (!parsed.ok()) {
    logAt(LogLevel::Error, messageOf(status_));
    return false;
  }
  const std::shared_ptr<Model> model = *std::move(parsed);
  graph_ = std::shared_ptr<Graph>(model, &model->graph());
  return true;
}

bool TextGraphParser::parseFromString(std::string_view text) {
  return keep(readAs(Notation::TextGraph, Source("<text>", text), nullptr));
}

bool TextGraphParser::parseFromString(const std::vector<std::string>& lines) {
  return parseFromString(join(lines, "\n"));
}

bool GraphParser::parseFromString(std::string_view text) {
  return keep(readAs(Notation::Ssa, Source("<text>", text), registry_));
}

}  // namespace graphmatch
