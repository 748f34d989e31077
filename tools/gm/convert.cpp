#include "commands.h"
#include "files.h"

namespace gm {

Exit run(const ConvertOptions& options) {
  writeModel(readModel(options.input), options.output, graphmatch::Format::Explorer);
  return Exit::Done;
}

}  // namespace gm
