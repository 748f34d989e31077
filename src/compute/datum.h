#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "compute/array.h"
#include "graphmatch/ir/term.h"

namespace graphmatch::compute {

/// What a value of a graph holds in one run, or what a kernel gives.
struct Datum {
  enum class Kind : uint8_t {
    None,
    Tensor,
    Number,    ///< An int, a float or a bool of the host language: an `array` of rank 0.
    Sequence,  ///< One value that holds `items`.
    Several,   ///< The `items` are the results of one call.
  };

  Kind kind = Kind::None;
  Array array;
  std::vector<Datum> items;

  Datum();
  Datum(Array tensor);  // NOLINT(google-explicit-constructor): most kernels return one tensor
  Datum(const Datum& other);
  Datum(Datum&& other) noexcept;
  Datum& operator=(const Datum& other);
  Datum& operator=(Datum&& other) noexcept;
  ~Datum();

  static Datum number(Array scalar);
  static Datum sequence(std::vector<Datum> items);
  static Datum several(std::vector<Datum> results);

  /// What a literal stands for: None, a number or a tensor.
  static Datum ofLiteral(const Term& literal);

  bool isNone() const { return kind == Kind::None; }

  /// The array of a tensor or a number, and the items of a sequence. They fail for anything else.
  const Array& asArray() const;
  const std::vector<Datum>& asSequence() const;
};

using Data = std::vector<Datum>;

inline Data dataOf(const Arrays& tensors) { return {tensors.begin(), tensors.end()}; }

Arrays arraysOf(const Data& data);

}  // namespace graphmatch::compute
