#include <algorithm>
#include <bit>

#include "base/caret.h"
#include "codecs/prototext/counting.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/tensorflow/file/node_def.h"
#include "frameworks/tensorflow/text/schema.h"
#include "frameworks/tensorflow/text/text_format.h"
#include "graphmatch/base/limits.h"
#include "ir/elements.h"

namespace graphmatch::tensorflow {
namespace {

template <typename Row>
std::string suggestName(std::string_view name, std::span<const Row> rows) {
  std::vector<std::string_view> names;
  for (const Row& row : rows) names.push_back(row.name);
  return didYouMean(name, names);
}

int64_t numberOfEnumerator(const prototext::Field& field, std::string_view type) {
  if (field.kind != prototext::Field::Kind::Word || !prototext::isIdentifier(field.value)) return field.integer();
  const std::span<const Enumerator> enumerators = enumeratorsOf(type);
  const auto found = std::ranges::find(enumerators, field.value, &Enumerator::name);
  if (found == enumerators.end())
    field.failAtValue(cat(quote(field.value), " is no ", type, suggestName(field.value, enumerators)));
  return found->number;
}

class TextReader {
 public:
  explicit TextReader(const NodeVisitor& visit) : visit_(visit) {}

  Rope encode(const prototext::Fields& fields, std::string_view type) {
    const std::span<const SchemaField> schema = fieldsOfMessage(type);
    std::vector<bool> isSet(schema.size());
    Rope message;
    for (const prototext::Field& field : fields) {
      if (type == "google.protobuf.Any" && field.name.starts_with('[')) {
        addExpandedAny(message, field);
        continue;
      }
      const auto known = std::ranges::find(schema, field.name, &SchemaField::name);
      if (known == schema.end())
        field.fail(cat("a ", type, " has no field ", quote(field.name), suggestName(field.name, schema)));
      if (isSet[known - schema.begin()] && !known->repeats) field.fail(cat("a ", type, " has only one ", field.name));
      isSet[known - schema.begin()] = true;
      add(message, field, *known);
    }
    return message;
  }

 private:
  /// Adds the fields of an Any that is spelt as `[type.googleapis.com/tensorflow.AssetFileDef] { ... }`.
  void addExpandedAny(Rope& any, const prototext::Field& field) {
    const std::string_view url = trim(field.name.substr(1, field.name.size() - 2));
    const std::string_view type = url.substr(url.rfind('.') + 1);
    if (fieldsOfMessage(type).empty()) field.fail(cat("the message ", quote(url), " is unknown"));
    any.addText(1, url);
    any.addMessage(2, encode(field.fields(), type));
  }

  void add(Rope& message, const prototext::Field& field, const SchemaField& schema) {
    const int number = schema.number;
    switch (schema.kind) {
      case FieldKind::Text: return message.addText(number, field.text());
      case FieldKind::Enum: return message.addInteger(number, numberOfEnumerator(field, schema.type));
      case FieldKind::Bool: return message.addInteger(number, field.flag() ? 1 : 0);
      case FieldKind::Integer: return message.addInteger(number, field.integer());
      case FieldKind::Unsigned: return message.addInteger(number, static_cast<int64_t>(field.unsignedInteger()));
      case FieldKind::Zigzag:
        return message.addInteger(
            number, static_cast<int64_t>(static_cast<uint64_t>(field.integer()) << 1) ^ (field.integer() >> 63));
      case FieldKind::Float: return message.addFloat(number, static_cast<float>(roundedTo(DType::F32, field.real())));
      case FieldKind::Double: return message.addFixed64(number, std::bit_cast<uint64_t>(field.real()));
      case FieldKind::Fixed64: return message.addFixed64(number, field.unsignedInteger());
      case FieldKind::Message: break;
    }
    Rope nested = encode(field.fields(), schema.type);
    if (visit_ && schema.type == "NodeDef") visit_(field, nested.flatten());
    message.addMessage(number, std::move(nested));
  }

  const NodeVisitor& visit_;
};

}  // namespace

void checkTextLimits(std::string_view text) {
  uint64_t nodes = 0;
  uint64_t values = 0;
  prototext::countValues(text, [&](std::string_view name) {
    ++values;
    if (name == "node" || name == "node_def") ++nodes;
    if (nodes > limits::kNodes) failWith(overLimit("the model has more than ", limits::kNodes, " nodes"));
    if (values > limits::kTensorflowItems)
      failWith(overLimit("a .pbtxt has at most ", limits::kTensorflowItems, " values"));
  });
}

std::string binaryOfText(std::string_view text, std::string_view type, const NodeVisitor& visit) {
  return TextReader(visit).encode(prototext::Fields(text), type).flatten();
}

absl::Status locatedInText(const absl::Status& status, std::string_view text, std::string_view type) {
  if (!blamesNode(status)) return status;
  size_t offset = 0;
  binaryOfText(text, type, [&](const prototext::Field& node, const std::string& bytes) {
    if (isAbout(status, bytes)) offset = (node.inList ? node.value : node.name).data() - text.data();
  });
  return {status.code(), describePlace(text, offset, messageOf(status))};
}

}  // namespace graphmatch::tensorflow
