#pragma once

#include <initializer_list>

#include "base/word_list.h"
#include "compute/call.h"

namespace graphmatch::compute {

/// The kernel of each operator of `tables`. Of several rows that name one, the first counts.
inline ViewMap<Kernel> indexKernels(std::initializer_list<KernelRows> tables) {
  ViewMap<Kernel> kernels;
  for (const KernelRows rows : tables) kernels.merge(indexByWords<Kernel>(rows));
  return kernels;
}

}  // namespace graphmatch::compute
