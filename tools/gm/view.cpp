#include "commands.h"
#include "console.h"
#include "desktop.h"
#include "failure.h"
#include "files.h"

namespace gm {
namespace {

using graphmatch::Format;

constexpr const char* kExplorer = "model-explorer";
constexpr const char* kOpener = "xdg-open";

void show(const graphmatch::Model& model, const ViewCommandOptions& options) {
  checkCentre(model, options.output, options.input.path);
  const bool explores = hasDisplay() && isOnPath(kExplorer) && !options.output.narrowsPicture();
  const Format format = explores ? Format::Explorer : Format::Svg;
  const std::string view = orFail(saveToString(model, format, {.view = options.output.view}), options.input.path);
  const std::filesystem::path file = writeTemporaryFile(explores ? "graph.json" : "graph.svg", view);
  print(file.string() + '\n');
  if (!hasDisplay()) return;

  const std::string viewer = explores ? kExplorer : kOpener;
  if (!isOnPath(viewer)) return note("Open it in a browser; " + viewer + " is not on the path.");
  if (!openWith(viewer, file)) throw Failure(viewer + " could not open " + graphmatch::printable(file.string()));
}

}  // namespace

Exit run(const ViewCommandOptions& options) {
  const graphmatch::Model& model = readModel(options.input);
  if (options.output.given()) {
    Outputs outputs(model, options.input);
    outputs.addView(options.output, Format::Svg);
    outputs.commit();
  } else {
    show(model, options);
  }
  return Exit::Done;
}

}  // namespace gm
