#pragma once

#include <optional>
#include <string_view>

#include "dialect/semantics.h"

// Some params have two forms: `stride` or `stride_h` with `stride_w`, and `axis` or the older `concat_dim`.
namespace graphmatch::caffe {

/// What `layer` says in one form, said in the form that has the param `name`. Absent if it does not use the other.
std::optional<Paraphrase> paraphraseOf(const Node& layer, std::string_view name);

}  // namespace graphmatch::caffe
