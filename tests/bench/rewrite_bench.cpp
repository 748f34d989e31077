// Fuses every Conv -> Relu in a chain of residual blocks, and prints one line of JSON. Usage: rewrite_bench NODES
#include <algorithm>
#include <array>
#include <ctime>
#include <iostream>

#include "base/status.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"

namespace graphmatch {
namespace {

constexpr std::string_view kRule = R"(
rule fuse
graph(%x):
    return (Relu(Conv(%x)))
replace:
    return (ConvRelu(%x))
)";

/// A block is Conv -> Relu -> Conv -> Add(skip).
void addBlocks(Graph& graph, int64_t blocks) {
  const auto call = [&](std::string_view op, const std::string& name, auto*... operands) {
    const std::array arguments = {Argument::positional(operands)...};
    const ValueSpec result{name};
    return graph.append({.op = op, .arguments = arguments, .results = {&result, 1}})->result();
  };
  Value* skip = graph.addInput({"x"});
  for (int64_t i = 0; i < blocks; ++i) {
    Value* activation = call("Relu", cat('b', i), call("Conv", cat('a', i), skip));
    skip = call("Add", cat('d', i), call("Conv", cat('c', i), activation), skip);
  }
  graph.setOutputs({&skip, 1});
}

double cpuSecondsToFuse(int64_t blocks, const std::vector<Rule>& rules) {
  Model model;
  addBlocks(model.graph(), blocks);
  const std::clock_t start = std::clock();
  const absl::StatusOr<RewriteReport> report = applyRules(model, rules);
  const std::clock_t end = std::clock();

  const LinkedRange<Node> nodes = model.graph().nodes();
  for (const std::string_view op : {"ConvRelu", "Conv", "Add"}) {
    GM_CHECK(std::count_if(nodes.begin(), nodes.end(), [&](const Node* node) { return node->op() == op; }) == blocks);
  }
  GM_CHECK(report.ok() && std::cmp_equal(report->rules[0].applied, blocks) && model.verify().ok());
  return static_cast<double>(end - start) / CLOCKS_PER_SEC;
}

void run(int64_t blocks) {
  const absl::StatusOr<std::vector<Rule>> rules = parseRules(kRule);
  GM_CHECK(rules.ok());
  cpuSecondsToFuse(2, *rules);  // The peers get the same warm-up.
  const double seconds = cpuSecondsToFuse(blocks, *rules);
  std::cout << cat(R"({"peer": "graphmatch", "nodes": )", 4 * blocks, R"(, "rewrites": )", blocks, R"(, "cpu_s": )",
                   seconds, "}\n");
}

}  // namespace
}  // namespace graphmatch

int main(int argc, char** argv) {
  const int64_t nodes = argc == 2 ? graphmatch::parseInt(argv[1]).value_or(0) : 0;
  if (nodes < 4) {
    std::cerr << "usage: rewrite_bench NODES, at least 4\n";
    return 2;
  }
  graphmatch::run(nodes / 4);
  return 0;
}
