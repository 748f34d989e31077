#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace graphmatch {

/// Element types of all formats. The numbers are ours; each format maps its own.
enum class DType : uint8_t {
  Unknown,
  Bool,
  U2,
  I2,
  U4,
  I4,
  U8,
  I8,
  U16,
  I16,
  U32,
  I32,
  U64,
  I64,
  F4E2M1,
  F8E4M3FN,
  F8E4M3FNUZ,
  F8E5M2,
  F8E5M2FNUZ,
  F8E8M0,
  F16,
  BF16,
  F32,
  F64,
  C32,
  C64,
  C128,
  String,
};

/// The name that SSA text and rules use: `f32`, `bf16`, `i64`, `bool`.
std::string_view nameOf(DType dtype);

/// The inverse of `nameOf`. It also knows PyTorch's names, such as `float32`.
std::optional<DType> dtypeNamed(std::string_view name);

/// The width of one element; 0 for `Unknown` and `String`.
int bitsOf(DType dtype);

/// The families of element types. `Bool` is in none of them.
bool isInteger(DType dtype);
bool isFloating(DType dtype);
bool isComplex(DType dtype);

/// A size: an integer, a symbolic expression in infix text, or unknown. Equal text means equal; there is no algebra.
class Dim {
 public:
  /// An unknown size.
  Dim() = default;

  /// A fixed size.
  Dim(int64_t size) : number_(size) {}  // NOLINT(google-explicit-constructor): lets a shape be written {1, 3}

  /// A size such as `2*s0 + 1`. `hint` is its value for the example inputs.
  static Dim symbolic(std::string expression, std::optional<int64_t> hint = std::nullopt);

  bool isStatic() const { return number_ && expression_.empty(); }
  bool isSymbolic() const { return !expression_.empty(); }
  bool isKnown() const { return number_ || isSymbolic(); }

  /// The size of a static dimension.
  int64_t size() const { return number_.value_or(0); }

  /// The static size, or the hint of a symbolic one.
  std::optional<int64_t> hint() const { return number_; }

  /// The text of a symbolic size; otherwise empty.
  const std::string& expression() const { return expression_; }

  /// The number, the expression or `?`.
  std::string toString() const;

  /// Equality of spelling: two unknown sizes compare equal, though they need not be.
  bool operator==(const Dim& other) const {
    return expression_ == other.expression_ && (isSymbolic() || number_ == other.number_);
  }

 private:
  std::optional<int64_t> number_;
  std::string expression_;
};

using Shape = std::vector<Dim>;

struct Quantisation;

/// What is known about a value. A default Type knows nothing.
struct Type {
  enum class Kind : uint8_t {
    Unknown,
    Tensor,
    Int,  ///< A scalar of the host language, such as the result of `aten.sym_size`; likewise Float and Bool.
    Float,
    Bool,
    None,   ///< A result that the node leaves out, or that is Python's None.
    Other,  ///< A sequence, map, token or object; see `description`.
  };

  Kind kind = Kind::Unknown;
  DType dtype = DType::Unknown;
  std::optional<Shape> shape;    ///< Absent if even the rank is unknown.
  std::optional<Shape> strides;  ///< In elements. Only PyTorch records these and the next four.
  Dim storageOffset = 0;
  std::string device;  ///< `cpu`, `cuda:0`.
  std::string layout;  ///< Empty for strided tensors; otherwise PyTorch's name, such as `sparse_coo`.
  bool requiresGrad = false;
  Dim scalar;               ///< The number or expression of an Int, Float or Bool.
  std::string description;  ///< What an Other is, for people.

  /// How the integers of a tensor stand for real numbers; null if they stand for themselves.
  std::shared_ptr<const Quantisation> quantisation;

  /// A tensor of which only the element type and the shape are known.
  static Type tensor(DType dtype, std::optional<Shape> shape);

  bool isTensor() const { return kind == Kind::Tensor; }

  /// Whether it is an Int, Float or Bool. A tensor of rank 0 is not.
  bool isScalar() const { return kind == Kind::Int || kind == Kind::Float || kind == Kind::Bool; }

  /// As SSA text spells it: `f32[1, "s0", ?]`, `f32[*]` for an unknown rank, `int`, `?`,
  /// `i8[4]{scale=0.5, zero_point=-3}`.
  std::string toString() const;

  /// Whether neither is quantised, or both are in a way that is known to be the same.
  bool isQuantisedLike(const Type& other) const;

  bool operator==(const Type& other) const;
};

}  // namespace graphmatch
#pragma GCC visibility pop
