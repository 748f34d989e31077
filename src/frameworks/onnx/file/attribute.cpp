#include "frameworks/onnx/file/attribute.h"

#include <algorithm>

#include "frameworks/onnx/file/messages.h"

namespace graphmatch::onnx {

// The value fields are numbered in the order of the kinds.
static_assert(pb::Attribute::kRealFieldNumber == static_cast<int>(AttributeKind::Float) + 1 &&
              pb::Attribute::kGraphsFieldNumber == static_cast<int>(AttributeKind::Graphs) + 1);

int valueFieldOf(AttributeKind kind) { return static_cast<int>(kind) + 1; }

AttributeView::AttributeView(std::string_view bytes) : message(bytes) {
  int64_t stated = 0;
  int64_t present = 0;  // IR 1 states no kind.
  for (const Field& field : Fields(message)) {
    switch (field.number) {
      case pb::Attribute::kNameFieldNumber: name = field.bytes(); break;
      case pb::Attribute::kKindFieldNumber: stated = field.integer(); break;
      case pb::Attribute::kReferenceFieldNumber: reference = field.bytes(); break;
      default:
        if (field.number <= pb::Attribute::kGraphsFieldNumber) present = std::max<int64_t>(present, field.number - 1);
    }
  }
  const int64_t code = stated != 0 ? stated : present;
  if (!reference.empty() || code < 0 || code > static_cast<int64_t>(AttributeKind::Graphs)) return;
  const bool needsMessage =
      code == static_cast<int64_t>(AttributeKind::Tensor) || code == static_cast<int64_t>(AttributeKind::Graph);
  if (!needsMessage || present != 0) kind = static_cast<AttributeKind>(code);
}

std::vector<std::string_view> AttributeView::parts() const {
  if (isList(kind)) return repeatedField(message, valueFieldOf(kind));
  return {messageField(message, valueFieldOf(kind)).value_or("")};
}

}  // namespace graphmatch::onnx
