#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dialect/size.h"
#include "graphmatch/ir/node.h"

namespace graphmatch::onnx::inference {

/// The most elements of a tensor whose values are followed: enough for the pads of any shape in use.
inline constexpr int64_t kMostValues = 64;

/// Whether the values of small tensors of `dtype` are followed.
inline bool tracksValuesOf(DType dtype) { return dtype == DType::I64 || dtype == DType::I32 || dtype == DType::Bool; }

/// What is known about a tensor, or a sequence of them.
struct Facts {
  DType dtype = DType::Unknown;
  std::optional<Sizes> shape;
  std::optional<Sizes> values;  ///< The elements of a small i64, i32 or bool tensor, in row-major order.
  const Tensor* constant = nullptr;

  /// Of a sequence: its tensors; or, if their number is open, one entry that is true of each.
  std::vector<Facts> items;
  bool hasOpenLength = false;

  static Facts of(const Type& type);
  static Facts of(const Tensor& tensor);

  /// Of a number or a list that stands for a constant, as it may in text. It has no dtype of its own.
  static Facts ofLiteral(const Term& literal);

  /// The shape, if it is static and has at most kMostValues elements.
  std::optional<std::vector<int64_t>> smallShape() const;
};

/// Whether `symbol` has the form of those that stand for a size that cannot be inferred: `d`, `d_1` and so on.
bool looksMadeUp(std::string_view symbol);

/// What the model records of `value`: its content if it is a constant, and otherwise its type.
Facts statedFacts(const Value& value);

Type typeOf(const Facts& facts);

/// Whether no tensor fits both `facts` and `stated`.
bool contradict(const Facts& facts, const Type& stated);

/// Adds what the file states to `facts`. Where the two contradict each other, only the statement is left.
void complete(Facts& facts, const Type& stated);

/// The dtype and the sizes on which `a` and `b` agree.
Facts common(const Facts& a, const Facts& b);

/// Drops a rank or a size that no tensor can have, which a malformed node may lead to.
void dropImpossibleSizes(Facts& facts);

}  // namespace graphmatch::onnx::inference
