#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "codecs/json/document.h"
#include "graphmatch/ir/node.h"

// The vocabulary of the graph JSON, for the reader and the writer alike. A release is 100 * major + minor.
namespace graphmatch::pt2 {

/// What the innermost items of an argument are.
enum class Element : uint8_t {
  None,
  Tensor,
  OptionalTensor,
  Int,
  Float,
  Bool,
  String,
  SymInt,  ///< A value or a literal; likewise SymFloat and SymBool.
  SymFloat,
  SymBool,
  DType,
  Layout,
  MemoryFormat,
  Device,
  Graph,
  Operator,
  Object,
  Complex,
  Dict,
};

/// One member of the union that an argument is.
struct Variant {
  std::string_view name;
  Element element;
  int depth = 0;      ///< The number of lists around the elements.
  int64_t since = 0;  ///< The first release that loads it.

  /// Its `Term::wire`, which is never 0.
  uint16_t wire() const;
};

/// All variants, the plainer before the more general.
std::span<const Variant> variants();

/// The variant of a union's member, or of a `Term::wire`; null if unknown.
const Variant* variantOf(Json member);
const Variant* variantOf(uint16_t wire);

/// The text of the Enum term for a dtype, layout or memory format, by its number in the JSON, and the reverse.
std::optional<std::string_view> enumName(Term::EnumKind kind, int64_t number);
std::optional<int64_t> enumNumber(Term::EnumKind kind, std::string_view name, int64_t release);

/// One of a graph's tables of value types.
struct ValueTable {
  std::string_view name;
  Type::Kind kind;
};

inline constexpr ValueTable kValueTables[] = {{"tensor_values", Type::Kind::Tensor},
                                              {"sym_int_values", Type::Kind::Int},
                                              {"sym_bool_values", Type::Kind::Bool},
                                              {"sym_float_values", Type::Kind::Float},
                                              {"custom_obj_values", Type::Kind::Other}};

/// One kind of input or output in the signature.
struct SpecKind {
  std::string_view name;
  std::string_view targetField;  ///< Names the weight or input that it concerns; may be empty.
  Role role = Role::Result;
};

inline constexpr SpecKind kInputKinds[] = {{"user_input", "", Role::Input},
                                           {"parameter", "parameter_name", Role::Parameter},
                                           {"buffer", "buffer_name", Role::Buffer},
                                           {"tensor_constant", "tensor_constant_name", Role::Constant},
                                           {"custom_obj", "custom_obj_name", Role::Object},
                                           {"token", "", Role::Token},
                                           {"constant_input", "", Role::Literal}};

inline constexpr SpecKind kOutputKinds[] = {{"user_output", ""},
                                            {"buffer_mutation", "buffer_name"},
                                            {"parameter_mutation", "parameter_name"},
                                            {"user_input_mutation", "user_input_name"},
                                            {"token", ""},
                                            {"loss_output", ""},
                                            {"gradient_to_parameter", "parameter_name"},
                                            {"gradient_to_user_input", "user_input_name"}};

/// The kind called `name`, or null.
const SpecKind* findKind(std::span<const SpecKind> kinds, std::string_view name);

/// What the IR calls the output that `spec` describes: "" or `buffer_mutation:steps`.
std::string outputRoleOf(Json spec);

/// How a release spells what releases spell differently.
struct Spelling {
  int64_t release = 0;
  bool nodeNames = false;

  bool wrapsOptionalTensors() const { return release >= 204; }
  bool namesLiteralInputs() const { return release >= 204; }
  bool hasNullBounds() const { return release >= 206; }
  std::string_view none() const { return release >= 206 ? "true" : "[]"; }
  bool writesNulls() const { return release >= 207; }
  bool hasArgumentKinds() const { return release >= 207; }
  bool flagsSingleResults() const { return release >= 207; }
  bool takesIntInputs() const { return release >= 207; }
  bool quotesInfinity() const { return release >= 207; }
  bool quotesNan() const { return release >= 209; }
};

/// The `Node::op` for a node's target, and the reverse.
std::string opOfTarget(std::string_view target);
std::string targetOfOp(std::string_view op);

inline bool isHigherOrder(std::string_view op) { return op.starts_with("higher_order."); }

/// Whether `op` is a Python function, such as `_operator.add`, and so has no schema.
bool isPythonFunction(std::string_view op);

/// The strings inside `json` that may name values, in order. This is all that is known of a newer kind of argument.
std::vector<Json> possibleNamesIn(Json json);

// The keys that the library adds to a node's `custom` metadata.
inline constexpr std::string_view kRuleKey = "graphmatch_rule";
inline constexpr std::string_view kBodyKey = "graphmatch_body";

/// A .pt2 must record strides and an offset. These list the results for which they are mere placeholders.
inline constexpr std::string_view kUnknownStridesKey = "graphmatch_unknown_strides";
inline constexpr std::string_view kUnknownOffsetsKey = "graphmatch_unknown_offsets";

}  // namespace graphmatch::pt2
