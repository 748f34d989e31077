#pragma once

#include <absl/status/statusor.h>

#include "base/arena.h"
#include "graphmatch/formats/net.h"
#include "graphmatch/ir/term.h"

namespace graphmatch::tnn {

/// A view of `content`, with the items of a list in `arena`.
Term termOf(const LayerParam::Content& content, Arena& arena);

/// The inverse. Fails for a term that no parameter can hold, such as a graph or a mixed list.
absl::StatusOr<LayerParam::Content> contentOf(const Term& term);

}  // namespace graphmatch::tnn
