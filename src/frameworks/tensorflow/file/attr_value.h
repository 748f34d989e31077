#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/signature.h"
#include "frameworks/tensorflow/file/wire.h"
#include "graphmatch/ir/tensor.h"

// An AttrValue as a term. A shape is a list with -1 for an unknown size, or None for an unknown rank. A function is its
// name. What no term can hold is Opaque.
namespace graphmatch::tensorflow {

/// Reads attributes. Their terms are valid as long as it is.
class AttributeReader {
 public:
  explicit AttributeReader(const Bytes& file) : file_(file) {}

  Term read(std::string_view value);

 private:
  bool addItems(const Field& field, bool inList, std::vector<Term>& items);
  Term shapeOf(std::string_view message);
  Term keep(std::vector<Term> items);

  const Bytes& file_;
  std::deque<std::vector<Term>> lists_;
  std::deque<Tensor> tensors_;
};

/// The numbers in one field of the list that `value` is; and the shapes in it.
std::vector<int64_t> integersInList(std::string_view value, int number);
std::vector<std::optional<Shape>> shapesInList(std::string_view value);

/// `parameter` may be null. It fails for a term that no attribute can hold.
Rope encodeAttribute(const Term& term, const Parameter* parameter);

/// What the signature of a function calls such an attribute: `int`, `list(float)`.
std::string typeOfAttribute(const Term& term);

/// An attribute that is one number, dtype or message, or a list of them, in that field.
Rope integerAttribute(int number, int64_t value);
Rope messageAttribute(int number, Rope message);

}  // namespace graphmatch::tensorflow
