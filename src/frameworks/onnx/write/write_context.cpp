#include "frameworks/onnx/write/write_context.h"

#include "base/failure.h"

namespace graphmatch::onnx {

OperatorId WriteContext::operatorId(std::string_view op) const {
  if (const auto known = file.operators.find(op); known != file.operators.end()) return known->second;
  const size_t dot = op.rfind('.');
  if (dot == std::string_view::npos) return {.type = op};
  return {op.substr(0, dot), op.substr(dot + 1)};
}

void WriteContext::addOpsets(Rope& message, int number, std::string_view source, Domains needed) const {
  const Opsets& versions = model.info().opsets;
  for (const std::string_view bytes : repeatedField(source, number)) {
    auto opset = parse<pb::Opset>(bytes);
    const std::string domain(canonicalDomain(opset.domain()));
    const auto now = versions.find(domain);
    const auto before = file.opsets.find(domain);
    const bool hasChanged = now != versions.end() && before != file.opsets.end() && *now != *before;
    // New nodes are made for the model's version. A function may import another, but the standard requires its
    // operators to mean the same in both, so its old nodes stay right.
    if (hasChanged || (now != versions.end() && needed.contains(domain))) opset.set_version(now->second);
    message.addText(number, opset.SerializeAsString());
    needed.erase(domain);
  }
  for (const std::string& domain : needed) {
    const auto version = versions.find(domain);
    if (domain.empty() && version == versions.end()) fail("the model states no version of ONNX's operator set");
    pb::Opset opset;
    opset.set_domain(domain);
    opset.set_version(version == versions.end() ? 1 : version->second);
    message.addText(number, opset.SerializeAsString());
  }
}

}  // namespace graphmatch::onnx
