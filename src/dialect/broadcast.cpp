#include "dialect/broadcast.h"

namespace graphmatch {

Broadcast broadcastTogether(std::span<const Size> a, std::span<const Size> b) {
  if (a.size() < b.size()) std::swap(a, b);
  Broadcast result{.sizes = Sizes(a.begin(), a.end())};
  for (size_t back = 1; back <= b.size(); ++back) {
    Size& size = result.sizes[a.size() - back];
    const Size& other = b[b.size() - back];
    if (size.is(1)) {
      size = other;
    } else if (!other.is(1) && !size.is(other)) {
      result.alwaysFits = false;
      if (size.number() && other.number()) result.clash = {*size.number(), *other.number()};
      size = broadcast(size, other);
    }
  }
  return result;
}

}  // namespace graphmatch
