// The members of Graph whose work is done in layers above the IR.
#include "frameworks/tnn/host.h"
#include "frameworks/tnn/tnn.h"
#include "graphmatch/ir/graph.h"
#include "rewrite/generator.h"

namespace graphmatch {

absl::StatusOr<size_t> Graph::rewrite(const Graph& pattern, const Generator& generator) {
  return rewriteWithGenerator(*this, &pattern, generator);
}

absl::StatusOr<size_t> Graph::rewrite(const std::shared_ptr<Graph>& pattern, const Generator& generator) {
  return rewriteWithGenerator(*this, pattern.get(), generator);
}

absl::StatusOr<size_t> Graph::rewrite(const Graph* pattern, const Generator& generator) {
  return rewriteWithGenerator(*this, pattern, generator);
}

absl::Status Graph::dump(std::ostream& out) const { return tnn::dump(*this, out); }

absl::Status Graph::fromInterpreted(const NetStructure* structure, const NetResource* resource) {
  return tnn::fromHost(*this, structure, resource);
}

absl::Status Graph::toInterpreted(NetStructure* structure, NetResource* resource) const {
  return tnn::toHost(*this, structure, resource);
}

}  // namespace graphmatch
