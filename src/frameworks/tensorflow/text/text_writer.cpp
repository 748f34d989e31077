#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "base/string_map.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/tensorflow/file/node_def.h"
#include "frameworks/tensorflow/text/schema.h"
#include "frameworks/tensorflow/text/text_format.h"
#include "graphmatch/base/limits.h"
#include "ir/elements.h"

namespace graphmatch::tensorflow {
namespace {

std::string spellInteger(int64_t number, const SchemaField& schema) {
  const auto bits = static_cast<uint64_t>(number);
  if (schema.kind == FieldKind::Bool) return number != 0 ? "true" : "false";
  if (schema.kind == FieldKind::Unsigned) return cat(bits);
  if (schema.kind == FieldKind::Zigzag) return cat(static_cast<int64_t>(bits >> 1) ^ -(number & 1));
  const std::span<const Enumerator> enumerators = enumeratorsOf(schema.type);
  const auto named = std::ranges::find(enumerators, number, &Enumerator::number);
  return named == enumerators.end() ? cat(number) : std::string(named->name);
}

std::string spellFixed(const char* data, FieldKind kind) {
  if (kind == FieldKind::Float) return prototext::spellFloat(static_cast<float>(loadReal(DType::F32, data, 0)));
  if (kind == FieldKind::Double) return prototext::spellDouble(loadReal(DType::F64, data, 0));
  return cat(static_cast<uint64_t>(loadInteger(DType::U64, data, 0)));
}

const SchemaField& describe(const Field& field, std::span<const SchemaField> schema, std::string_view type) {
  const auto known = std::ranges::find(schema, field.number, &SchemaField::number);
  if (known == schema.end())
    fail("the field ", field.number, " of a ", type, " is of a later release, and has no name here; write a .pb");
  return *known;
}

class TextWriter {
 public:
  TextWriter(std::string_view oldText, std::string_view type, Output& out) : out_(out) {
    // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
    binaryOfText(oldText, type, [&](const prototext::Field& node, std::string bytes) {
      if (node.inList) return;
      if (!trim(node.lead).empty()) comments_.emplace(textField(bytes, node_def::kName), trim(node.lead));
      oldNodes_.emplace(std::move(bytes), node);
    });
  }

  void write(std::string_view message, std::string_view type, int depth) {
    if (depth > limits::kTermNesting)
      failWith(overLimit("its messages nest deeper than ", limits::kTermNesting, " levels"));
    const std::span<const SchemaField> schema = fieldsOfMessage(type);
    std::map<int, std::vector<Field>> singles;
    for (const Field& field : Fields(message)) {
      if (!describe(field, schema, type).repeats) singles[field.number].push_back(field);
    }
    for (const Field& field : Fields(message)) {
      const SchemaField& known = describe(field, schema, type);
      if (known.repeats) {
        write(field, known, depth);
      } else if (const auto copies = singles.extract(field.number)) {
        writeOnce(copies.mapped(), known, depth);
      }
    }
  }

 private:
  void line(int depth, std::string_view text) {
    out_.write(std::string(2 * static_cast<size_t>(depth), ' '));
    out_.write(text);
    out_.write('\n');
  }

  /// Text may have such a field only once. In bytes the last copy counts, and the copies of a message are merged.
  void writeOnce(const std::vector<Field>& copies, const SchemaField& schema, int depth) {
    Field last = copies.back();
    const bool isNumber = schema.kind != FieldKind::Message && schema.kind != FieldKind::Text;
    if (isNumber && last.type == WireType::Delimited) fail("its ", schema.name, " is a list, and must be one number");
    if (schema.kind != FieldKind::Message || copies.size() == 1) return write(last, schema, depth);
    const std::string merged = join(copies, "", std::mem_fn(&Field::bytes));
    last.payload = merged;
    write(last, schema, depth);
  }

  void write(const Field& field, const SchemaField& schema, int depth) {
    const auto writeValue = [&](std::string_view value) { line(depth, cat(schema.name, ": ", value)); };
    const size_t width = schema.kind == FieldKind::Float ? 4 : 8;
    switch (schema.kind) {
      case FieldKind::Text: return writeValue(prototext::spellString(field.bytes()));
      case FieldKind::Float:
      case FieldKind::Double:
      case FieldKind::Fixed64:
        for (size_t at = 0; at + width <= field.payload.size(); at += width)
          writeValue(spellFixed(field.payload.data() + at, schema.kind));
        return;
      case FieldKind::Message: break;
      default: return field.forEachInteger([&](int64_t number) { writeValue(spellInteger(number, schema)); });
    }
    if (schema.type == "NodeDef" && writeOldNode(field.bytes(), depth)) return;
    line(depth, cat(schema.name, " {"));
    write(field.bytes(), schema.type, depth + 1);
    line(depth, "}");
  }

  /// Writes the comments that were above the node. If it is unchanged, it also writes its old text, and returns true.
  bool writeOldNode(std::string_view bytes, int depth) {
    if (auto comments = comments_.extract(textField(bytes, node_def::kName))) line(depth, comments.mapped());
    const auto old = oldNodes_.find(bytes);
    if (old != oldNodes_.end()) line(depth, cat(old->second.whole, old->second.trail));
    return old != oldNodes_.end();
  }

  Output& out_;
  StringMap<prototext::Field> oldNodes_;  // By their bytes.
  StringMap<std::string_view> comments_;  // By the name of the node below them.
};

}  // namespace

void writeAsText(std::string_view binary, std::string_view type, std::string_view oldText, Output& out) {
  TextWriter(oldText, type, out).write(binary, type, 0);
}

}  // namespace graphmatch::tensorflow
