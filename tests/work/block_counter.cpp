#include "work/block_counter.h"

namespace {

uint64_t blocks = 0;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): -fsanitize-coverage=trace-pc calls it by this name
extern "C" void __sanitizer_cov_trace_pc() { ++blocks; }

uint64_t graphmatch::blocksRun() { return blocks; }
