// Parses, rewrites and writes with graphmatch::core, which has neither ONNX nor Protobuf.
#include <graphmatch/graphmatch.h>

#include <iostream>
#include <sstream>

int main() {
  graphmatch::GraphParser parser;
  const auto rules = graphmatch::parseRules("graph(%x):\n  return (Neg(Neg(%x)))\nreplace:\n  return (%x)\n");
  if (!rules.ok() || !parser.parseFromString("graph(%x):\n  return (Abs(Neg(Neg(%x))))\n")) return 1;
  graphmatch::Graph& graph = *parser.getGraph();
  std::ostringstream proto;
  if (!graphmatch::applyRules(graph.model(), *rules).ok() || !graph.dump(proto).ok()) return 1;
  std::cout << "graphmatch " << graphmatch::version() << '\n' << proto.str();
  return graph.size() == 1 && proto.str().find("Abs") != std::string::npos ? 0 : 1;
}
