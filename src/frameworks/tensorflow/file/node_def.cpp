#include "frameworks/tensorflow/file/node_def.h"

#include <absl/strings/cord.h>

#include "base/malformed.h"
#include "base/string_map.h"

namespace graphmatch::tensorflow {
namespace {

constexpr char kBlamedNode[] = "graphmatch/node";  // NOLINT(modernize-avoid-c-arrays): for any absl::string_view

absl::Cord fingerprintOf(std::string_view bytes) { return absl::Cord(cat(StringHash()(bytes))); }

}  // namespace

Edge Edge::parse(std::string_view text) {
  if (text.starts_with('^')) return {.node = text.substr(1), .isControl = true};
  const size_t first = text.find(':');
  if (first == std::string_view::npos) return {.node = text};
  Edge edge{.node = text.substr(0, first), .output = text.substr(first + 1)};
  const size_t last = text.rfind(':');
  const std::optional<int64_t> index = parseInt(text.substr(last + 1));
  if (!index || *index < 0) return edge;
  edge.index = static_cast<size_t>(*index);
  edge.output = first == last ? "" : text.substr(first + 1, last - first - 1);
  return edge;
}

NodeDef NodeDef::parse(std::string_view bytes) {
  NodeDef node{.bytes = bytes, .attributes = mapField(bytes, node_def::kAttribute)};
  for (const Field& field : Fields(bytes)) {
    if (field.number == node_def::kName) node.name = field.bytes();
    if (field.number == node_def::kOp) node.op = field.bytes();
    if (field.number == node_def::kInput) node.inputs.push_back(field.bytes());
    if (field.number == node_def::kDevice) node.device = field.bytes();
  }
  return node;
}

absl::Status NodeDef::blamed(const absl::Status& status) const {
  absl::Status marked = within(name.empty() ? "a node" : cat("node ", quote(name)), reworded(status, corruptModel));
  marked.SetPayload(kBlamedNode, fingerprintOf(bytes));
  return marked;
}

bool blamesNode(const absl::Status& status) { return status.GetPayload(kBlamedNode).has_value(); }

bool isAbout(const absl::Status& status, std::string_view nodeDef) {
  return status.GetPayload(kBlamedNode) == fingerprintOf(nodeDef);
}

}  // namespace graphmatch::tensorflow
