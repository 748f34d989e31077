#include "conformance/support.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "dialect/semantics.h"
#include "io/detect.h"
#include "io/format.h"
#include "ir/waiting.h"
#include "support/inspection.h"

namespace graphmatch::conformance {
namespace {

size_t hashOf(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

/// A tensor that cannot be read, such as one of strings, must at least fail alike.
std::string digestOf(const Tensor& tensor) {
  const absl::StatusOr<Bytes> bytes = tensor.packedBytes();
  return cat(tensor.type().toString(), ' ', bytes.ok() ? cat(hashOf(bytes->view())) : errorOf(bytes));
}

using Labels = std::map<const Value*, std::string>;

/// A captured value is known by its label outside, a weight by its content, and any other input by its position.
Labels labelsOfInputs(const Graph& graph, std::vector<std::string> captured) {
  Labels labels;
  const std::vector<Value*> inputs = graph.inputs();
  for (auto input = inputs.rbegin(); input != inputs.rend() && !captured.empty(); ++input) {
    if ((*input)->isWeight()) continue;
    labels[*input] = cat("outer ", captured.back());
    captured.pop_back();
  }
  size_t position = 0;
  for (const Value* input : inputs) {
    if (labels.contains(input)) continue;
    const Tensor* content = input->isWeight() ? input->stored().tensor : input->constant();
    if (content) {
      labels[input] = digestOf(*content);
    } else {
      labels[input] = input->isWeight() ? "weight" : cat("input ", position++);
    }
  }
  return labels;
}

std::string wiringWith(const Graph& graph, std::vector<std::string> captured) {
  Labels labels = labelsOfInputs(graph, std::move(captured));
  const auto labelOf = [&](const Value* value) { return labels.at(value); };
  std::string wiring;
  size_t position = 0;
  const bool hasControlEdges = semanticsOf(graph).traits().hasControlEdges;
  for (const Node* node : graph.nodes()) {
    // A weight may have to wait for a loop, and is then a call.
    if (hasControlEdges && node->result()->constant()) {
      labels[node->result()] = digestOf(*node->result()->constant());
      continue;
    }
    append(wiring, position, " = ", node->op(), '(', join(readOperandsOf(*node), ", ", labelOf), ')');
    for (const Value* awaited : awaitedBy(*node)) append(wiring, " after ", labelOf(awaited->producer()->result()));
    wiring += '\n';
    std::vector<std::string> captures;
    for (const Argument& argument : node->arguments()) {
      if (argument.passing == Passing::Captured) captures.push_back(labelOf(argument.term.asValue()));
    }
    for (const Graph* nested : node->subgraphs()) {
      if (nested != node->body()) append(wiring, "{\n", wiringWith(*nested, captures), "}\n");
    }
    for (const Value* result : node->results()) labels[result] = cat(position, '.', result->index());
    ++position;
  }
  // Such a file need not say what its outputs are.
  if (hasControlEdges) return wiring;
  return cat(wiring, "return ", join(graph.outputs(), ", ", labelOf), '\n');
}

std::string nameOfRow(const testing::TestParamInfo<Framework>& row) { return testing::PrintToString(row.param); }

}  // namespace

INSTANTIATE_TEST_SUITE_P(All, Conformance, testing::ValuesIn(frameworks().begin(), frameworks().end()), nameOfRow);

void PrintTo(const Framework& framework, std::ostream* out) {
  *out << nameOf(framework.format) << '_' << nameOf(framework.dialect);
}

std::vector<std::filesystem::path> fixturesOf(const Framework& framework) {
  const std::filesystem::path top = projectFile("tests/fixtures");
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(top)) {
    if (globMatches(framework.fixtures, path.lexically_relative(top).string())) files.push_back(path);
  }
  std::sort(files.begin(), files.end());
  return files;
}

void Conformance::forEachFixture(const std::function<void(const std::filesystem::path&)>& test) {
  const std::vector<std::filesystem::path> files = fixturesOf(GetParam());
  ASSERT_THAT(files, testing::Not(testing::IsEmpty())) << "no fixture is called " << GetParam().fixtures;
  for (const std::filesystem::path& file : files) {
    SCOPED_TRACE(file.string());
    EXPECT_NO_THROW(test(file));
  }
}

Saved::Saved(const Model& model, const SaveOptions& options) {
  const Codec& codec = codecOf(options.format.value_or(model.info().format));
  path_ = folder_ / cat("model.", codec.traits().names.front());
  status_ = saveModel(model, path_, options);
}

std::unique_ptr<Model> Saved::reload() const {
  if (!status_.ok()) throw std::runtime_error(errorOf(status_));
  return must(loadModel(path_));
}

std::string Saved::content() const { return readFile(fileToRead(path_, allCodecs())); }

std::string Saved::digest() const {
  if (!status_.ok()) return errorOf(status_).substr(path_.string().size());
  std::vector<std::string> lines;
  for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(folder_.path())) {
    if (!std::filesystem::is_regular_file(path)) continue;
    const std::string bytes = readFile(path);
    lines.push_back(cat(path.lexically_relative(folder_.path()).string(), ' ', bytes.size(), ' ', hashOf(bytes)));
  }
  std::sort(lines.begin(), lines.end());
  return join(lines, "\n");
}

std::string contentOf(const Model& model) {
  std::string content = textOf(model);
  for (const Graph* graph : model.graphs()) {
    for (const Value* input : graph->inputs()) {
      if (input->stored().tensor) append(content, input->name(), ": ", digestOf(*input->stored().tensor), '\n');
    }
  }
  return content;
}

std::string wiringOf(const Graph& graph) { return wiringWith(graph, {}); }

size_t callCount(const Model& model, std::string_view op) {
  size_t count = 0;
  for (const Graph* graph : model.graphs()) {
    const LinkedRange<Node> nodes = graph->nodes();
    count += std::count_if(nodes.begin(), nodes.end(), [&](const Node* node) { return node->op() == op; });
  }
  return count;
}

}  // namespace graphmatch::conformance
