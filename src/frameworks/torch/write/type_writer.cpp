#include "frameworks/torch/write/type_writer.h"

#include <algorithm>

#include "codecs/json/object_editor.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/argument_writer.h"

namespace graphmatch::pt2 {
namespace {

bool allKnown(const std::optional<Shape>& shape) {
  return shape && std::all_of(shape->begin(), shape->end(), [](const Dim& dim) { return dim.isKnown(); });
}

// What a newer PyTorch wrote is unknown to the IR, and is carried over from the source.
bool hasUnknownDType(Json meta) { return meta["dtype"] && !enumName(Term::EnumKind::DType, meta["dtype"].integer()); }

bool hasUnknownSize(Json meta) {
  for (const Json size : meta["sizes"]) {
    if (!size["as_int"] && !size["as_expr"]) return true;
  }
  return false;
}

/// The product as it is written: in this order and unsimplified. `Size` would sort and multiply out the factors, and
/// give up on a long formula, where the file needs some expression for every stride.
Dim spellProduct(const Dim& a, const Dim& b) {
  if (a == 1) return b;
  if (b == 1) return a;
  int64_t product = 0;
  const bool hasHint = a.hint() && b.hint() && !__builtin_mul_overflow(*a.hint(), *b.hint(), &product);
  if (a.isStatic() && b.isStatic()) return product;
  const auto factor = [](const Dim& dim) {
    const std::string text = dim.toString();
    return text.find_first_of(" /%") == std::string::npos ? text : cat('(', text, ')');
  };
  return Dim::symbolic(cat(factor(a), '*', factor(b)), hasHint ? std::optional(product) : std::nullopt);
}

Shape contiguousStrides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) {
    strides[axis - 1] = shape[axis] == 0 ? strides[axis] : spellProduct(strides[axis], shape[axis]);
  }
  return strides;
}

}  // namespace

TypeWriter::TypeWriter(const Pt2Envelope& envelope) : envelope_(envelope) {
  // A model on an accelerator may still have a few inputs on the CPU.
  for (const InputRecord& input : envelope.inputs) {
    if (device_ == "cpu" && !input.type->device.empty()) device_ = input.type->device;
  }
}

void TypeWriter::write(JsonWriter& json, const Type& type, std::string_view name, Json source) const {
  if (type.isTensor()) {
    const bool hasDType = type.dtype != DType::Unknown || hasUnknownDType(source);
    if (!hasDType || !type.shape || !(allKnown(type.shape) || hasUnknownSize(source))) {
      fail(quote(name), " has the type ", printable(type.toString()), ", but a .pt2 needs its dtype and all its sizes");
    }
    writeTensor(json, type, source["dtype"] ? source : Json());
  } else if (type.kind == Type::Kind::Other) {
    json.beginObject().member("name", name).member("class_fqn", type.description).endObject();
  } else if (type.scalar.isKnown()) {
    writeScalar(json, type.scalar, type.kind, source);
  } else {
    fail(quote(name), " has the type ", type.toString(), ", but a .pt2 needs its value or an expression for it");
  }
}

void TypeWriter::writeTensor(JsonWriter& json, const Type& type, Json source) const {
  const Spelling& spelling = envelope_.spelling;
  JsonObjectEditor meta(json, source);
  if (type.dtype != DType::Unknown) writeEnum(meta.field("dtype"), spelling, Term::EnumKind::DType, nameOf(type.dtype));
  if (allKnown(type.shape)) writeShape(meta.field("sizes"), *type.shape);
  meta.field("requires_grad").value(type.requiresGrad && !isInteger(type.dtype) && type.dtype != DType::Bool);
  writeDevice(meta.field("device"), spelling, deviceOf(type));
  if (allKnown(type.strides) && type.shape && type.strides->size() == type.shape->size()) {
    writeShape(meta.field("strides"), *type.strides);
  } else if (allKnown(type.shape)) {
    writeShape(meta.field("strides"), contiguousStrides(*type.shape));
  }
  writeScalar(meta.field("storage_offset"), type.storageOffset.isKnown() ? type.storageOffset : 0, Type::Kind::Int);
  if (type.layout != "?" || !source) {
    writeEnum(meta.field("layout"), spelling, Term::EnumKind::Layout, type.layout.empty() ? "strided" : type.layout);
  }
  meta.finish();
}

void TypeWriter::writeShape(JsonWriter& json, const Shape& shape) const {
  json.beginArray();
  for (const Dim& dim : shape) writeScalar(json, dim, Type::Kind::Int);
  json.endArray();
}

void TypeWriter::writeScalar(JsonWriter& json, const Dim& scalar, Type::Kind kind, Json source) const {
  const auto writeNumber = [&](int64_t number) {
    if (kind == Type::Kind::Bool) json.member("as_bool", number != 0);
    if (kind == Type::Kind::Int) json.member("as_int", number);
    if (kind == Type::Kind::Float) json.member("as_float", static_cast<double>(number));
  };
  const auto spelt = envelope_.expressions.find(scalar.expression());
  const bool isFromFile = spelt != envelope_.expressions.end();
  const std::optional<double> fraction =
      kind == Type::Kind::Float && !isFromFile ? parseDouble(scalar.expression()) : std::nullopt;
  json.beginObject();
  if (scalar.isStatic()) {
    writeNumber(scalar.size());
  } else if (fraction) {
    writeFloat(json.key("as_float"), envelope_.spelling, *fraction);
  } else {
    // Every release also loads infix text.
    json.key("as_expr").beginObject().key("expr_str");
    if (isFromFile) {
      json.raw(spelt->second);
    } else {
      json.value(scalar.expression());
    }
    if (const Json fractionalHint = source["as_expr"]["hint"]; fractionalHint["as_float"]) {
      json.key("hint").raw(fractionalHint.raw());
    } else if (scalar.hint()) {
      json.key("hint").beginObject();
      writeNumber(*scalar.hint());
      json.endObject();
    } else if (envelope_.spelling.writesNulls()) {
      json.key("hint").null();
    }
    json.endObject();
  }
  json.endObject();
}

}  // namespace graphmatch::pt2
