#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/string_map.h"
#include "codecs/json/document.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::pt2 {

/// Decodes node metadata. It is most of a file and mostly repeats, so little of it is unescaped.
class OriginReader {
 public:
  explicit OriginReader(Model& model) : model_(model) {}

  const Origin* read(Json metadata);

 private:
  const Scope* scopeOf(Json stack);
  const Scope* decodeStack(std::string_view stack);

  Model& model_;
  ViewMap<std::string_view> sourceLines_;  // By whole tracebacks.
  ViewMap<const Scope*> scopes_;           // By whole stacks, as the file spells them.
  absl::flat_hash_map<std::pair<const Scope*, std::string_view>, const Scope*> frames_;  // By parent and text.
  std::string_view lastStack_;
  const Scope* lastScope_ = nullptr;
};

/// What the library's own writer noted in a node's `custom` metadata.
struct Annotations {
  std::string rule;
  std::optional<int64_t> body;          ///< The position of a merged operator in the file of bodies.
  std::vector<int64_t> unknownStrides;  ///< Positions among the results.
  std::vector<int64_t> unknownOffsets;
};

Annotations readAnnotations(Json metadata);

}  // namespace graphmatch::pt2
