#include "commands.h"
#include "console.h"
#include "files.h"
#include "graphmatch/io/io.h"

namespace gm {

Exit run(const InfoOptions& options) {
  const graphmatch::ModelSummary summary = graphmatch::summarize(readModel(options.input));
  print(options.json ? summary.toJson() : summary.toText());
  return Exit::Done;
}

}  // namespace gm
