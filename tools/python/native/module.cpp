#include "bindings.h"
#include "gm/program.h"
#include "graphmatch/version.h"
#include "invocation.h"

namespace gm::python {
namespace {

int runAsProgram(nb::handle words) {
  const CommandLine line(words);
  const ReleasedGil released;
  return runProgram(line.count(), line.words());
}

void defineModule(nb::module_& module) {
  nb::set_leak_warnings(false);  // A model that is still alive at exit is no fault.
  logToConsole();

  const nb::exception<Failure> error(module, "Error");
  const nb::exception<StaleError> stale(module, "StaleError", error);
  const nb::exception<MissedError> missed(module, "MissedError", error);
  module.attr("version") = toStr(graphmatch::version());
  module.def("main", runAsProgram);

  bindTensors(module);
  bindTypes(module);
  ModelClass model(module, "Model");
  bindLoading(module);
  bindReading(model);
  bindEditing(model);
  bindCommands(model);
  bindGenerators(model);
}

}  // namespace
}  // namespace gm::python

NB_MODULE(_native, module) { gm::python::defineModule(module); }
