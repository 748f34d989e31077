#pragma once

#include <string_view>
#include <vector>

#include "analysis/operators.h"
#include "views/appearance.h"

namespace graphmatch::dot {

/// A kind of operator, as a picture shows it.
struct Swatch {
  std::string_view name;
  Colours colours;
};

/// Tells the kind of a call from its signature's tags, its graphs and its dialect's `OperatorKinds`.
class Palette {
 public:
  explicit Palette(Operators& operators) : operators_(operators), byOperator_(operators.model().opIdLimit()) {}

  const Swatch& swatchOf(const Node& call);

  /// The kinds that `swatchOf` has given so far, in a fixed order.
  std::vector<const Swatch*> legend() const;

 private:
  const Swatch& classify(const Node& call) const;

  Operators& operators_;
  std::vector<const Swatch*> byOperator_;
};

}  // namespace graphmatch::dot
