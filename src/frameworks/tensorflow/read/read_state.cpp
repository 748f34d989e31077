#include "frameworks/tensorflow/read/read_state.h"

namespace graphmatch::tensorflow {

std::vector<NodeDef> ReadState::nodesIn(std::string_view message, int number) {
  std::vector<NodeDef> nodes;
  for (const Field& field : Fields(message)) {
    if (field.number != number) continue;
    const NodeDef& node = nodes.emplace_back(NodeDef::parse(field.bytes()));
    if (node.op.empty()) node.fail("it has no op");
    file.operators.insert(node.op);
  }
  return nodes;
}

const Signature* ReadState::signatureOf(std::string_view op) {
  const auto [known, isNew] = signatures.try_emplace(op);
  if (isNew) known->second = builtinSignature(model.info(), op);
  return known->second;
}

}  // namespace graphmatch::tensorflow
