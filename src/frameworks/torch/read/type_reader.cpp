#include "frameworks/torch/read/type_reader.h"

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/symbolic.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {

const Type* TypeReader::read(const ValueTable& table, Json entry) {
  const auto isThis = [&](const ValueTable& other) { return other.kind == table.kind; };
  const auto position = std::find_if(std::begin(kValueTables), std::end(kValueTables), isThis) - kValueTables;
  const Type*& known = known_[position][entry.raw()];
  if (known) return known;
  Type type{.kind = table.kind};
  if (table.kind == Type::Kind::Tensor) {
    type = decodeTensor(entry);
  } else if (table.kind == Type::Kind::Other) {
    type.description = entry["class_fqn"].textOr("object");
  } else {
    type.scalar = decodeDim(entry);
  }
  known = model_.intern(type);
  return known;
}

Type TypeReader::decodeTensor(Json meta) {
  unknowns_.checkFields(meta, "tensor field",
                        {"dtype", "sizes", "requires_grad", "device", "strides", "storage_offset", "layout"});
  const auto nameIn = [&](std::string_view field, Term::EnumKind kind) {
    const std::optional<std::string_view> name = enumName(kind, meta.required(field).integer());
    if (!name) unknowns_.report(field, meta[field].raw());
    return name.value_or("?");
  };
  const DType dtype = dtypeNamed(nameIn("dtype", Term::EnumKind::DType)).value_or(DType::Unknown);
  Type type = Type::tensor(dtype, decodeShape(meta.required("sizes")));
  if (meta["strides"]) type.strides = decodeShape(meta["strides"]);
  if (meta["storage_offset"]) type.storageOffset = decodeDim(meta["storage_offset"]);
  if (meta["device"]) type.device = readDevice(meta["device"]);
  if (meta["layout"]) type.layout = nameIn("layout", Term::EnumKind::Layout);
  if (type.layout == "strided") type.layout.clear();
  type.requiresGrad = meta["requires_grad"] && meta["requires_grad"].boolean();
  return type;
}

Shape TypeReader::decodeShape(Json sizes) {
  Shape shape;
  for (const Json size : sizes.array()) {
    if (shape.size() == limits::kRank) failWith(overLimit("a tensor has more than ", limits::kRank, " dimensions"));
    shape.push_back(decodeDim(size));
  }
  return shape;
}

Dim TypeReader::decodeDim(Json size) {
  const Json member = size.choice();
  if (member.hasKey("as_int")) return member.integer();
  if (member.hasKey("as_bool")) return member.boolean() ? 1 : 0;
  if (member.hasKey("as_float")) return Dim::symbolic(formatDouble(member.number()));
  if (!member.hasKey("as_expr")) {
    unknowns_.report("kind of size", member.key());
    return {};
  }
  const Json spelt = member.required("expr_str");
  std::string infix = toInfix(spelt.text());
  expressions_.try_emplace(infix, spelt.raw());
  const Json hint = member["hint"];
  return Dim::symbolic(std::move(infix), hint["as_bool"] ? hint["as_bool"].boolean() : hint["as_int"].maybeInteger());
}

std::string readDevice(Json device) {
  const std::string_view type = device.required("type").text();
  return device["index"] ? cat(type, ':', device["index"].integer()) : std::string(type);
}

}  // namespace graphmatch::pt2
