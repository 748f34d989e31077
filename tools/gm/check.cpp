#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/text/parser.h"
#include "reports.h"

namespace gm {

Exit run(const CheckOptions& options) {
  const std::vector<graphmatch::Rule> supported = orFail(graphmatch::loadSupported(options.supported));
  const graphmatch::Model& model = readModel(options.input);
  if (!holdsAllPrograms(model)) warnOfOtherPrograms(model, options.input);
  const graphmatch::SupportReport report = orFail(graphmatch::checkSupport(model, supported), options.input.path);
  if (options.output.given()) {
    std::vector<std::vector<const graphmatch::Node*>> groups;
    groups.reserve(report.unsupported.size());
    for (const graphmatch::SupportReport::Unsupported& group : report.unsupported) groups.push_back(group.nodes);
    Outputs outputs(model, options.input, {options.supported});
    outputs.addColouredView(options.output, std::move(groups));
    outputs.commit();
  }
  if (!options.output.takesStandardOutput()) print(options.json ? supportAsJson(report) : supportAsText(report));
  return report.unsupported.empty() ? Exit::Done : Exit::Missed;
}

}  // namespace gm
