#include "gm/commands.h"

#include <absl/strings/str_join.h>

#include "bindings.h"
#include "gm/files.h"
#include "gm/host.h"
#include "invocation.h"
#include "plugins.h"

namespace gm::python {
namespace {

template <typename Options>
concept ReadsOneModel = requires(Options options) {
  options.input;
};

/// The commands that change a model are those that have a dry run.
template <typename Options>
concept Edits = requires(Options options) {
  options.dryRun;
};

/// A command that edits does so wholly or not at all.
template <typename Options>
void runHosted(Options& options, const InputOptions& input, const Access& access, const Capture& capture) {
  if constexpr (!ReadsOneModel<Options>) {
    throw Failure("this command does not work on one model");
  } else if constexpr (Edits<Options>) {
    options.input = input;
    Transaction transaction(access);
    if (run(options) == Exit::Missed) throw MissedError(absl::StrJoin(capture.errors, "\n"));
    if (!options.dryRun) transaction.commit();
  } else {
    options.input = input;
    run(options);
  }
}

/// Returns the command's report, or else what it printed. `path` is where the model came from.
nb::object runCommand(HeldModel& held, nb::handle words, nb::handle path, const nb::dict& plugins) {
  Command command = CommandLine(words).parse();
  const Access access(held, Access::Kind::Edit);
  PythonPlugins pythonPlugins;
  Host host{access.model()};
  for (const auto [name, description] : plugins) host.plugins[fromStr(name)] = pythonPlugins.pluginOf(description);
  const InputOptions input{.path = fromStr(path), .host = &host};
  try {
    return toStr(withoutGil([&](const Capture& capture) {
      std::visit([&](auto& options) { runHosted(options, input, access, capture); }, command);
      return host.report.empty() ? capture.printed : host.report;
    }));
  } catch (const Failure&) {
    pythonPlugins.rethrow();
    throw;
  }
}

/// Returns the outputs, and the names of the inputs that got random values.
nb::tuple evaluate(HeldModel& held, nb::handle words, const nb::dict& inputs) {
  const auto options = std::get<RunOptions>(CommandLine(words).parse());
  if (!options.output.empty()) throw Failure("run returns its arrays, and takes no output");
  const Access access(held);
  access.requireUnchangedData();
  std::vector<graphmatch::NamedTensor> given;
  for (const auto [name, tensor] : inputs) given.push_back({fromStr(name), nb::cast<graphmatch::Tensor>(tensor)});
  const graphmatch::RunResult result = withoutGil([&](const Capture&) {
    graphmatch::RunOptions settings = readFeed(options.feed);
    settings.inputs.insert(settings.inputs.end(), given.begin(), given.end());
    return orFail(graphmatch::runModel(access.model(), settings));
  });
  nb::list outputs;
  for (const auto& [name, tensor] : result.outputs)
    outputs.append(nb::make_tuple(toStr(name), nb::cast(tensor, nb::rv_policy::copy)));
  nb::list randomInputs;
  for (const std::string& name : result.randomInputs) randomInputs.append(toStr(name));
  return nb::make_tuple(outputs, randomInputs);
}

nb::bytes serialise(HeldModel& held, nb::handle words) {
  const OutputOptions output = std::get<ConvertOptions>(CommandLine(words).parse()).output;
  if (!output.path.empty()) throw Failure("to_bytes returns the file, and takes no output");
  const Access access(held);
  access.requireUnchangedData();
  const graphmatch::Format format = output.format.value_or(access.model().info().format);
  const std::string content = withoutGil(
      [&](const Capture&) { return orFail(graphmatch::saveToString(access.model(), format, {.view = output.view})); });
  return nb::bytes(content.data(), content.size());
}

}  // namespace

void bindCommands(ModelClass& model) {
  model.def("command", runCommand);
  model.def("evaluate", evaluate);
  model.def("serialise", serialise);
}

}  // namespace gm::python
