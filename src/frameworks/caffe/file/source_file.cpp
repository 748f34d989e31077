#include "frameworks/caffe/file/source_file.h"

#include <algorithm>

#include "ir/waiting.h"

namespace graphmatch::caffe {

std::vector<Port> inputPortsOf(const Graph& graph) {
  std::vector<Port> ports;
  for (const Value* input : graph.inputs()) {
    if (!input->isWeight()) ports.emplace_back(input->name(), input->type());
  }
  return ports;
}

std::vector<std::string> outputNamesOf(const Graph& graph) {
  std::vector<std::string> names;
  for (const Value* output : readOperandsOf(*graph.returnNode())) names.emplace_back(output->name());
  // Caffe's outputs have no order of their own.
  std::ranges::sort(names);
  return names;
}

}  // namespace graphmatch::caffe
