#include "commands.h"
#include "files.h"

namespace gm {

Exit run(const ConvertOptions& options) {
  Outputs outputs(readModel(options.input), options.input);
  outputs.addModel(options.output, graphmatch::Format::Explorer);
  outputs.commit();
  return Exit::Done;
}

}  // namespace gm
