#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "analysis/operators.h"
#include "base/status.h"
#include "frameworks/torch/dialect/geometry.h"
#include "frameworks/torch/dialect/names.h"

namespace graphmatch::aten {

/// The type to assume for a value, which need not be the one that it has now.
using TypeOf = absl::FunctionRef<const Type&(const Value&)>;

inline const Type& recordedType(const Value& value) { return value.type(); }

/// A call of an ATen operator, as the rules for its result's type read it.
class Call {
 public:
  Call(const Node& node, Operators& operators, TypeOf typeOf = recordedType);

  const Node& node() const { return node_; }
  Operators& operators() const { return operators_; }

  /// `add` for `aten.add.Tensor`.
  std::string_view name() const { return name_; }

  /// The tensor operands, in order: their types and geometries; and the first one's geometry, which must exist. There
  /// are none unless every one has a dtype and a rank.
  const std::vector<const Type*>& types() const { return types_; }
  const std::vector<Geometry>& tensors() const { return tensors_; }
  const Geometry& self() const { return tensors_.front(); }

  /// The argument or its default; None if the operator has no such parameter.
  Term argument(std::string_view name) const;

  /// An integer argument, which the graph may compute; and a list of them.
  Size size(std::string_view name) const { return sizeOf(argument(name)); }
  Sizes sizes(std::string_view name) const;

  /// An axis among `rank`, counted from the front; and one or a list of them. One that is out of range is rejected.
  std::optional<size_t> axis(std::string_view name, size_t rank);
  std::optional<std::vector<size_t>> axes(std::string_view name, size_t rank);

  /// Notes that PyTorch would raise, and why. It returns what a rule then returns.
  template <typename... Pieces>
  std::nullopt_t reject(const Pieces&... pieces) {
    fault_.Update(invalid(pieces...));
    return std::nullopt;
  }
  const absl::Status& fault() const { return fault_; }

  /// Notes that a rule has copied the strides of the result from the record of another call, and not worked them out.
  void noteBorrowedStrides() { hasBorrowedStrides_ = true; }
  bool hasBorrowedStrides() const { return hasBorrowedStrides_; }

 private:
  Size sizeOf(const Term& term) const;
  std::optional<size_t> axisOf(const Term& term, size_t rank);

  const Node& node_;
  Operators& operators_;
  std::string_view name_;
  std::vector<const Type*> types_;
  std::vector<Geometry> tensors_;
  absl::Status fault_;
  bool hasBorrowedStrides_ = false;
};

}  // namespace graphmatch::aten
