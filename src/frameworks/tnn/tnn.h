#pragma once

#include <iosfwd>
#include <memory>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "formats/codec.h"
#include "graphmatch/base/bytes.h"
#include "graphmatch/base/output.h"
#include "graphmatch/ir/model.h"

/// TNN's network description, the .tnnproto. Errors do not name the file.
namespace graphmatch::tnn {

/// The row of this format in the table of formats.
const Codec& codec();

/// Whether `content` starts with the numbers of a .tnnproto's header.
bool recognises(std::string_view content);

/// Reads either header version. An error starts with `LINE:COLUMN: `.
absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& file);

struct WriteOptions {
  /// Encodes every line anew, even if the input could be copied.
  bool forceReencode = false;
};

/// Writes `graph`. If it was read from a .tnnproto, what the format cannot carry is an error. Any other graph is
/// written as a view, with a warning about what is left out.
absl::Status write(const Graph& graph, Output& out, const WriteOptions& options = {});

/// `Graph::dump`.
absl::Status dump(const Graph& graph, std::ostream& out);

}  // namespace graphmatch::tnn
