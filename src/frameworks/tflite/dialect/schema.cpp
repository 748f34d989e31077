#include "frameworks/tflite/dialect/schema.h"

#include <algorithm>
#include <array>

#include "base/status.h"
#include "base/string_map.h"

namespace graphmatch::tflite {
namespace {

struct Enum {
  std::string_view name;
  std::string_view members;
};

struct Builtin {
  std::string_view op;
  std::string_view options;
};

#include "frameworks/tflite/dialect/schema_tables.inc"

constexpr std::string_view kUnknownBuiltinPrefix = "BUILTIN_";

// By TensorType.
constexpr std::array kTensorTypes = {
    DType::F32, DType::F16, DType::I32,  DType::U8,   DType::I64, DType::String,   DType::Bool,    DType::I16,
    DType::C64, DType::I8,  DType::F64,  DType::C128, DType::U64, DType::Unknown,  DType::Unknown, DType::U32,
    DType::U16, DType::I4,  DType::BF16, DType::I2,   DType::U4,  DType::F8E4M3FN, DType::F8E5M2};
constexpr int64_t kResourceType = 13;
constexpr int64_t kVariantType = 14;

ViewMap<Fields> indexTables() {
  ViewMap<Fields> tables;
  for (const Field& field : kFields) {
    Fields& fields = tables[field.table];
    fields = {fields.empty() ? &field : fields.data(), fields.size() + 1};
  }
  return tables;
}

ViewMap<std::vector<std::string_view>> indexEnums() {
  ViewMap<std::vector<std::string_view>> enums;
  for (const Enum& each : kEnums) enums[each.name] = split(each.members, ' ');
  return enums;
}

ViewMap<int64_t> indexBuiltins() {
  ViewMap<int64_t> codes;
  for (const Builtin& builtin : kBuiltins) codes.emplace(builtin.op, codes.size());
  return codes;
}

bool isKnownCode(int64_t code) { return code >= 0 && code < std::ssize(kBuiltins); }

}  // namespace

Fields fieldsOf(std::string_view table) {
  static const ViewMap<Fields> tables = indexTables();
  const auto found = tables.find(table);
  return found == tables.end() ? Fields() : found->second;
}

size_t slotOf(Fields fields, std::string_view name) {
  const auto found = std::find_if(fields.begin(), fields.end(), [&](const Field& field) { return field.name == name; });
  GM_CHECK(found != fields.end());
  return found - fields.begin();
}

std::span<const std::string_view> membersOf(std::string_view type) {
  static const ViewMap<std::vector<std::string_view>> enums = indexEnums();
  return enums.at(type);
}

std::optional<int64_t> numberOfMember(std::string_view type, std::string_view member) {
  const std::span<const std::string_view> members = membersOf(type);
  const auto found = std::find(members.begin(), members.end(), member);
  return found == members.end() ? std::nullopt : std::optional(found - members.begin());
}

std::string nameOfBuiltin(int64_t code) {
  return isKnownCode(code) ? std::string(kBuiltins.at(code).op) : cat(kUnknownBuiltinPrefix, code);
}

std::optional<int64_t> codeOfBuiltin(std::string_view op) {
  static const ViewMap<int64_t> codes = indexBuiltins();
  if (const auto found = codes.find(op); found != codes.end()) return found->second;
  if (!op.starts_with(kUnknownBuiltinPrefix)) return std::nullopt;
  const std::optional<int64_t> code = parseInt(op.substr(kUnknownBuiltinPrefix.size()));
  return code && *code == static_cast<int32_t>(*code) && nameOfBuiltin(*code) == op ? code : std::nullopt;
}

std::string_view optionsOfBuiltin(int64_t code) { return isKnownCode(code) ? kBuiltins.at(code).options : ""; }

Type typeOfCode(int64_t code) {
  if (code == kResourceType) return {.kind = Type::Kind::Other, .description = "resource"};
  if (code == kVariantType) return {.kind = Type::Kind::Other, .description = "variant"};
  const bool isKnown = code >= 0 && code < std::ssize(kTensorTypes);
  return Type::tensor(isKnown ? kTensorTypes.at(code) : DType::Unknown, std::nullopt);
}

std::optional<int64_t> codeOfType(const Type& type) {
  for (const int64_t code : {kResourceType, kVariantType}) {
    if (type.kind == Type::Kind::Other && type.description == typeOfCode(code).description) return code;
  }
  const auto* found = std::find(kTensorTypes.begin(), kTensorTypes.end(), type.dtype);
  if (type.dtype == DType::Unknown || found == kTensorTypes.end()) return std::nullopt;
  return found - kTensorTypes.begin();
}

}  // namespace graphmatch::tflite
