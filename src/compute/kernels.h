#pragma once

// All that a dialect maps its operators onto.
#include "base/failure.h"
#include "compute/assembly.h"
#include "compute/budget.h"
#include "compute/call.h"
#include "compute/elementwise.h"
#include "compute/functions.h"
#include "compute/indexing.h"
#include "compute/layers.h"
#include "compute/product.h"
#include "compute/recurrence.h"
#include "compute/reduction.h"
#include "compute/resampling.h"
#include "compute/rounding.h"
#include "compute/tensors.h"
#include "compute/views.h"
#include "compute/window.h"

namespace graphmatch::compute {

/// One of the meanings of a text argument.
template <typename Meaning>
struct Choice {
  std::string_view word;
  Meaning meaning;
};

/// What the argument for `name` means. An absent one is the empty word.
template <typename Meaning>
Meaning choose(Call& call, std::string_view name, std::initializer_list<Choice<Meaning>> choices) {
  const std::string_view word = call.text(name);
  for (const Choice<Meaning>& choice : choices) {
    if (choice.word == word) return choice.meaning;
  }
  failUnknown(cat("the ", name, ' ', quote(word)));
}

}  // namespace graphmatch::compute
