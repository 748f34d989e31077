#pragma once

#include <span>

#include "formats/codec.h"

namespace graphmatch {

using Codecs = std::span<const Codec* const>;

/// The table of formats: one codec for each Format, in the order in which messages list their names.
Codecs allCodecs();

/// The files of frameworks that have no codec.
std::span<const Lookalike> foreignFormats();

}  // namespace graphmatch
