#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "compute/dims.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {

/// The values of a model's symbolic sizes in one run. Its members throw Failure.
class SymbolValues {
 public:
  using Fixed = std::map<std::string, int64_t, std::less<>>;

  /// What a symbol gets when it is first needed. Each keeps to the symbol's range.
  enum class Choice : uint8_t {
    Distinct,  ///< A small value that no other symbol has.
    Example,   ///< Its value at export, if the model records one; otherwise as Distinct.
    Equal,     ///< One value for all, since some may be equal although the model does not say so.
  };

  /// The values of Distinct lie above `floor`.
  SymbolValues(const Model& model, Fixed fixed, Choice choice, int64_t floor = 0)
      : model_(model), values_(std::move(fixed)), choice_(choice), floor_(floor) {}

  /// Fails unless each of `fixed` is a symbol of the model, and within its range.
  static void check(const Model& model, const Fixed& fixed);
  static absl::Status checkRange(const Model& model, std::string_view symbol, int64_t value);

  /// The sizes of a tensor of `shape`. An unknown size counts as a new symbol; for Example, all count as one.
  compute::Dims choose(const Shape& shape);
  int64_t choose(const Dim& dim);

  /// The sizes of a tensor of `shape`, if the values that are already set decide them all.
  std::optional<compute::Dims> knownSizes(const Shape& shape) const;

  /// Takes the values of symbols from a tensor that has `dims`. If those do not fit `shape`, it says why and takes
  /// none.
  absl::Status learn(const Shape& shape, const compute::Dims& dims);

 private:
  int64_t valueOf(std::string_view symbol, std::optional<int64_t> hint);
  int64_t nextValue(std::string_view symbol);
  std::optional<int64_t> known(std::string_view symbol) const;
  std::optional<int64_t> knownSize(const Dim& dim) const;

  const Model& model_;
  Fixed values_;
  Choice choice_;
  int64_t floor_;
  int64_t chosenCount_ = 0;
};

}  // namespace graphmatch
