#pragma once

#include <cstdint>

#include "options.h"

namespace gm {

enum class Exit : uint8_t {
  Done = 0,
  Missed = 1,  ///< No match, an unmet `--expect`, a wrong rewrite, an unsupported call, or models that differ.
  Error = 2,
};

/// The commands, one to a file. Each throws Failure.
Exit run(const ConvertOptions& options);
Exit run(const ViewCommandOptions& options);
Exit run(const InfoOptions& options);
Exit run(const MatchOptions& options);
Exit run(const RewriteOptions& options);
Exit run(const SimplifyOptions& options);
Exit run(const RulesOptions& options);
Exit run(const MergeOptions& options);
Exit run(const ExtractOptions& options);
Exit run(const RunOptions& options);
Exit run(const DiffOptions& options);
Exit run(const CheckOptions& options);
Exit run(const PartitionOptions& options);
Exit run(const EditOptions& options);

}  // namespace gm
