#pragma once

#include <map>
#include <string>
#include <vector>

#include "flags.h"
#include "options.h"

// The flags that several commands have. Like flags.h, it is for options.cpp alone.
namespace gm {

using graphmatch::LogLevel;
using graphmatch::ViewOptions;

inline void addWeightsFile(CLI::App& app, const char* help, InputOptions& input) {
  const auto set = [&input](const std::string& path) { input.load.weightsFile = path; };
  addValue(app, "--weights-file", "FILE", help, set);
}

inline void addInput(CLI::App& app, InputOptions& input) {
  addText(app, "IN", "", "The model, in any format that gm reads; by default standard input", input.path);
  addText(app, "--model", "NAME", "Which program of a .pt2, signature of a .tflite or tags of a SavedModel",
          input.load.program);
  addWeightsFile(app, "The .caffemodel of a .prototxt; by default the one with the same stem", input);
}

inline std::string formatHelp() {
  std::string help = "Whatever the extension, one of:";
  for (const std::string& name : graphmatch::formatNames()) help += " " + name;
  return help;
}

inline void addOutput(
    CLI::App& app, OutputOptions& output,
    const char* help = "Where to write, in the format of its extension; by default SSA text is printed") {
  const auto setFormat = [&output](const std::string& word) { output.format = orFail(graphmatch::formatNamed(word)); };
  const auto setAround = [&output](const std::string& word) { output.view.around = nameIn(word); };
  for (CLI::Option* option : {
           addText(app, "-o,--output", "OUT", help, output.path),
           addValue(app, "--to", "FORMAT", formatHelp(), setFormat),
           addChoice<ViewOptions::Style>(
               app, "--style", "Short labels (default), or those of Model Explorer's PyTorch adapter",
               {{"readable", ViewOptions::Style::Readable}, {"adapter", ViewOptions::Style::Adapter}},
               output.view.style),
           addChoice<ViewOptions::EdgeIds>(app, "--edge-ids", "Number edges by user (default for a .pt2) or by port",
                                           {{"user", ViewOptions::EdgeIds::User}, {"port", ViewOptions::EdgeIds::Port}},
                                           output.view.edgeIds),
           addNumber(app, "--const-element-count-limit", "Elements to show of each constant (default 16; -1 for all)",
                     int64_t{-1}, output.view.constElementCountLimit),
           addNumber(app, "--depth", "In SVG and DOT, draw deeper modules as one box each", size_t{0},
                     output.view.depth),
           addValue(app, "--around", "NODE", "In SVG and DOT, draw only the calls near this one", setAround),
           addNumber(app, "--hops", "How many edges away those may be (default 3)", size_t{0}, output.view.hops),
       }) {
    option->group("Output");
  }
  app.get_option("--hops")->needs("--around");
}

inline void addLogFlags(CLI::App& app, LogLevel& level) {
  app.add_flag_callback(
      "-v,--verbose", [&level] { level = LogLevel::Debug; }, "Log each step");
  app.add_flag_callback(
      "-q,--quiet", [&level] { level = LogLevel::Error; }, "Log errors only");
}

template <typename Value>
void setOnce(std::map<std::string, Value, std::less<>>& values, const std::string& name, const Value& value,
             const std::string& flag) {
  const Value& first = values.emplace(name, value).first->second;
  if (first != value) throw Failure(flag + " gives two values for " + graphmatch::printable(name));
}

inline CLI::Option* addDim(CLI::App& app, const char* help, std::map<std::string, int64_t, std::less<>>& dims) {
  const auto setDim = [&dims](const std::string& word) {
    const auto [name, size] = assignmentIn(word, "--dim", "NAME=N");
    setOnce(dims, name, numberIn(size, "--dim", int64_t{0}), "--dim");
  };
  return addValue(app, "--dim", "NAME=N", help, setDim)->take_all();
}

/// The flags of `gm run`, `gm diff` and `--verify`. A command that has a `--dim` of its own keeps that.
inline void addTrial(CLI::App& app, graphmatch::TrialOptions& trial, bool compares) {
  const auto setMemory = [&trial](const std::string& word) {
    trial.limits.bytes = uint64_t{numberIn(word, "--max-memory", 1U)} << 20;
  };
  const auto setTolerance = [&trial](const std::string& word) { trial.tolerance = realIn(word, "--tolerance"); };
  std::vector<CLI::Option*> flags = {
      addNumber(app, "--seed", "Of the random inputs (default 0)", uint64_t{0}, trial.seed),
      addValue(app, "--max-memory", "MB", "Refuse a run that needs more (default 2048)", setMemory),
      addNumber(app, "--max-steps", "Refuse a run of more multiply-adds (default 200 billion)", uint64_t{1},
                trial.limits.steps),
      addNumber(app, "--max-iterations", "Refuse loops that take more (default 100000)", uint64_t{0},
                trial.limits.iterations)};
  if (!app.get_option_no_throw("--dim"))
    flags.push_back(addDim(app, "The value of a symbolic size in the random inputs", trial.dims));
  if (compares)
    flags.push_back(
        addValue(app, "--tolerance", "X", "The relative error to allow; by default it suits the dtype", setTolerance));
  for (CLI::Option* flag : flags) flag->group("Evaluation");
}

inline void addFeed(CLI::App& app, FeedOptions& feed, bool compares) {
  const auto addArchive = [&feed](const std::string& path) { feed.archives.push_back(path); };
  const auto addArray = [&feed](const std::string& word) {
    auto [name, path] = assignmentIn(word, "--input", "NAME=FILE.npy");
    feed.arrays.push_back({std::move(name), std::move(path)});
  };
  addValue(app, "--inputs", "FILE.npz", "Inputs by name. A missing one gets the file's example, or random values",
           addArchive)
      ->take_all()
      ->group("Evaluation");
  addValue(app, "--input", "NAME=FILE.npy", "One input", addArray)->take_all()->group("Evaluation");
  addNames(app, "--outputs", "Inner values in place of the model's outputs", feed.run.outputs)->group("Evaluation");
  addTrial(app, feed.run, compares);
}

inline CLI::Option* addSupported(CLI::App& app, const char* help, std::string& path) {
  return addText(app, "--supported", "FILE", help, path);
}

inline void addExplain(CLI::App& app, const char* help, bool& explain, std::string& at) {
  CLI::Option* flag = app.add_flag("--explain", explain, help);
  addValue(app, "--at", "NODE", "Explain this one place", [&at](const std::string& word) {
    at = nameIn(word);
  })->needs(flag);
}

}  // namespace gm
