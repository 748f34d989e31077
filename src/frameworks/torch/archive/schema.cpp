#include "frameworks/torch/archive/schema.h"

#include "base/text.h"

namespace graphmatch::pt2 {
namespace {

constexpr Variant kVariants[] = {
    {"as_tensor", Element::Tensor},
    {"as_int", Element::Int},
    {"as_ints", Element::Int, 1},
    {"as_none", Element::None},
    {"as_bool", Element::Bool},
    {"as_float", Element::Float},
    {"as_scalar_type", Element::DType},
    {"as_device", Element::Device},
    {"as_layout", Element::Layout},
    {"as_memory_format", Element::MemoryFormat},
    {"as_string", Element::String},
    {"as_tensors", Element::Tensor, 1},
    {"as_bools", Element::Bool, 1},
    {"as_floats", Element::Float, 1},
    {"as_strings", Element::String, 1},
    {"as_optional_tensors", Element::OptionalTensor, 1},
    {"as_sym_int", Element::SymInt},
    {"as_sym_ints", Element::SymInt, 1},
    {"as_sym_bool", Element::SymBool},
    {"as_sym_bools", Element::SymBool, 1},
    {"as_sym_float", Element::SymFloat, 0, 206},
    {"as_sym_floats", Element::SymFloat, 1, 206},
    {"as_graph", Element::Graph},
    {"as_operator", Element::Operator},
    {"as_custom_obj", Element::Object},
    {"as_optional_tensor", Element::OptionalTensor, 0, 208},
    {"as_complex", Element::Complex, 0, 209},
    {"as_int_lists", Element::Int, 2, 210},
    {"as_string_to_argument", Element::Dict, 0, 210},
    {"as_nested_tensors", Element::Tensor, 2, 211},
    {"as_float_lists", Element::Float, 2, 211},
};

struct Enumerator {
  int64_t number;
  std::string_view name;
  int64_t since = 0;
};

// These are the serialiser's numbers, not those of c10.
constexpr Enumerator kDTypeNumbers[] = {{1, "u8"},
                                        {2, "i8"},
                                        {3, "i16"},
                                        {4, "i32"},
                                        {5, "i64"},
                                        {6, "f16"},
                                        {7, "f32"},
                                        {8, "f64"},
                                        {9, "c32"},
                                        {10, "c64"},
                                        {11, "c128"},
                                        {12, "bool"},
                                        {13, "bf16"},
                                        {28, "u16", 206},
                                        {29, "f8e4m3fn", 207},
                                        {30, "f8e5m2", 207},
                                        {31, "f8e4m3fnuz", 209},
                                        {32, "f8e5m2fnuz", 209},
                                        {33, "f8e8m0", 211},
                                        {34, "u32", 211},
                                        {35, "u64", 211}};
constexpr Enumerator kLayoutNumbers[] = {{1, "sparse_coo"}, {2, "sparse_csr"}, {3, "sparse_csc"}, {4, "sparse_bsr"},
                                         {5, "sparse_bsc"}, {6, "_mkldnn"},    {7, "strided"}};
constexpr Enumerator kMemoryFormatNumbers[] = {
    {1, "contiguous_format"}, {2, "channels_last"}, {3, "channels_last_3d"}, {4, "preserve_format"}};

std::span<const Enumerator> enumeratorsOf(Term::EnumKind kind) {
  if (kind == Term::EnumKind::DType) return kDTypeNumbers;
  if (kind == Term::EnumKind::Layout) return kLayoutNumbers;
  return kMemoryFormatNumbers;
}

constexpr std::string_view kOperatorPrefix = "torch.ops.";
constexpr std::string_view kOldWrapperPrefix = "torch._higher_order_ops.wrap.";

void collectPossibleNames(Json json, std::vector<Json>& names) {
  if (json.isString() && (json.hasKey("name") || json.hasKey("as_name"))) names.push_back(json);
  for (const Json child : json) collectPossibleNames(child, names);
}

}  // namespace

uint16_t Variant::wire() const { return static_cast<uint16_t>(this - kVariants + 1); }

std::span<const Variant> variants() { return kVariants; }

const Variant* variantOf(Json member) {
  for (const Variant& variant : kVariants) {
    if (member.hasKey(variant.name)) return &variant;
  }
  return nullptr;
}

const Variant* variantOf(uint16_t wire) {
  return wire == 0 || wire > std::size(kVariants) ? nullptr : &kVariants[wire - 1];
}

std::optional<std::string_view> enumName(Term::EnumKind kind, int64_t number) {
  for (const Enumerator& enumerator : enumeratorsOf(kind)) {
    if (enumerator.number == number) return enumerator.name;
  }
  return std::nullopt;
}

std::optional<int64_t> enumNumber(Term::EnumKind kind, std::string_view name, int64_t release) {
  for (const Enumerator& enumerator : enumeratorsOf(kind)) {
    if (enumerator.name == name && enumerator.since <= release) return enumerator.number;
  }
  return std::nullopt;
}

const SpecKind* findKind(std::span<const SpecKind> kinds, std::string_view name) {
  for (const SpecKind& kind : kinds) {
    if (kind.name == name) return &kind;
  }
  return nullptr;
}

std::string outputRoleOf(Json spec) {
  const Json member = spec.choice();
  if (member.hasKey("user_output")) return "";
  const SpecKind* kind = findKind(kOutputKinds, member.key());
  if (!kind || kind->targetField.empty()) return std::string(member.key());
  return cat(kind->name, ':', member.required(kind->targetField).text());
}

std::string opOfTarget(std::string_view target) {
  if (target.starts_with(kOperatorPrefix)) return std::string(target.substr(kOperatorPrefix.size()));
  if (target.starts_with(kOldWrapperPrefix)) return cat("higher_order.", target.substr(kOldWrapperPrefix.size()));
  return std::string(target);
}

std::string targetOfOp(std::string_view op) { return cat(isPythonFunction(op) ? "" : kOperatorPrefix, op); }

bool isPythonFunction(std::string_view op) {
  return op.starts_with("_operator.") || op.starts_with("math.") || op.starts_with("torch.") || op.starts_with('#');
}

std::vector<Json> possibleNamesIn(Json json) {
  std::vector<Json> names;
  collectPossibleNames(json, names);
  return names;
}

}  // namespace graphmatch::pt2
