#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/symbolic.h"
#include "fuzz/entry.h"

namespace graphmatch {

void checkInput(std::string_view input) {
  guarded([&] {
    const std::string infix = pt2::toInfix(input);
    for (const std::string_view symbol : pt2::symbolsIn(infix)) GM_CHECK(!symbol.empty());
    return absl::OkStatus();
  }).IgnoreError();
}

}  // namespace graphmatch
