#pragma once

#include <optional>
#include <string_view>

#include "graphmatch/ir/term.h"

namespace graphmatch {

/// The literal that a bare word spells: `none`, `true`, `inf`, `f32`, `channels_last`.
std::optional<Term> literalNamed(std::string_view word);

}  // namespace graphmatch
