#include "options.h"

#include <string_view>
#include <utility>

#include <absl/strings/ascii.h>

#include "console.h"
#include "failure.h"
#include "flags.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/version.h"
#include "help.h"

namespace gm {
namespace {

constexpr const char* kNoBodyHelp = "Write merged operators as bare custom ones, for a vendor's toolchain";

using graphmatch::didYouMean;
using graphmatch::LogLevel;
using graphmatch::quote;
using graphmatch::ViewOptions;

// Flags that commands share.

void addWeightsFile(CLI::App& app, const std::string& help, InputOptions& input) {
  const auto set = [&input](const std::string& path) { input.load.weightsFile = path; };
  app.add_option_function<std::string>("--weights-file", set, help)->type_name("FILE");
}

void addInput(CLI::App& app, InputOptions& input) {
  addText(app, "IN", "", "The model, in any format that gm reads; by default standard input", input.path);
  addText(app, "--model", "NAME", "Which program of a .pt2, signature of a .tflite or tags of a SavedModel",
          input.load.program);
  addWeightsFile(app, "The .caffemodel of a .prototxt; by default the one with the same stem", input);
}

std::string formatHelp() {
  std::string help = "Whatever the extension, one of:";
  for (const std::string& name : graphmatch::formatNames()) help += " " + name;
  return help;
}

void addOutput(CLI::App& app, OutputOptions& output,
               const char* help = "Where to write, in the format of its extension; by default SSA text is printed") {
  const auto setFormat = [&output](const std::string& word) { output.format = orFail(graphmatch::formatNamed(word)); };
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
       }) {
    option->group("Output");
  }
}

void addLogFlags(CLI::App& app, LogLevel& level) {
  app.add_flag_callback(
      "-v,--verbose", [&level] { level = LogLevel::Debug; }, "Log each step");
  app.add_flag_callback(
      "-q,--quiet", [&level] { level = LogLevel::Error; }, "Log errors only");
}

template <typename Value>
void setOnce(std::map<std::string, Value, std::less<>>& values, const std::string& name, const Value& value,
             const std::string& flag) {
  if (values.emplace(name, value).first->second != value)
    throw Failure(flag + " gives two values for " + graphmatch::printable(name));
}

CLI::Option* addDim(CLI::App& app, const char* help, std::map<std::string, int64_t, std::less<>>& dims) {
  const auto setDim = [&dims](const std::string& word) {
    const auto [name, size] = assignmentIn(word, "--dim", "NAME=N");
    setOnce(dims, name, numberIn(size, "--dim", int64_t{0}), "--dim");
  };
  return addValue(app, "--dim", "NAME=N", help, setDim)->take_all();
}

/// The flags of `gm run`, `gm diff` and `--verify`. A command that has a `--dim` of its own keeps that.
void addTrial(CLI::App& app, graphmatch::TrialOptions& trial, bool compares) {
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

void addFeed(CLI::App& app, FeedOptions& feed, bool compares) {
  const auto addArchive = [&feed](const std::string& path) { feed.archives.push_back(path); };
  const auto addArray = [&feed](const std::string& word) {
    auto [name, path] = assignmentIn(word, "--input", "NAME=FILE.npy");
    feed.arrays.push_back({std::move(name), std::move(path)});
  };
  const auto addOutputs = [&feed](const std::string& list) {
    for (std::string& name : escapedNamesIn(list)) feed.run.outputs.push_back(std::move(name));
  };
  addValue(app, "--inputs", "FILE.npz", "Inputs by name. A missing one gets the file's example, or random values",
           addArchive)
      ->take_all();
  addValue(app, "--input", "NAME=FILE.npy", "One input", addArray)->take_all();
  addValue(app, "--outputs", "A,B", "Inner values in place of the model's outputs", addOutputs)->take_all();
  addTrial(app, feed.run, compares);
}

// For each command, `declare` adds its flags, and `complete` does what needs all of them parsed.

template <typename Options>
void complete(const CLI::App& /*app*/, Options& /*options*/) {}

void declare(CLI::App& app, ConvertOptions& options) {
  addInput(app, options.input);
  addOutput(app, options.output, "Where to write, in the format of its extension; by default JSON is printed");
}

void declare(CLI::App& app, InfoOptions& options) {
  addInput(app, options.input);
  app.add_flag("--json", options.json, "Print JSON");
}

void declare(CLI::App& app, MatchOptions& options) {
  addInput(app, options.input);
  addText(app, "--pattern", "FILE", "A TextGraph, SSA graph or rule file", options.pattern)->required();
  app.add_flag("--count", options.count, "Print only the number of matches");
  app.add_flag("--json", options.json, "Print JSON");
  app.add_flag("--explain", options.explain, "Show near misses, grouped by cause");
  addOutput(app, options.output, "Also write a view with the matches coloured");
}

RewriteOptions::Expectation expectationIn(const std::string& word) {
  const size_t equals = word.rfind('=');
  if (equals == 0 || equals == std::string::npos) throw Failure("--expect: expected RULE=N, found " + quote(word));
  return {word.substr(0, equals), numberIn(word.substr(equals + 1), "--expect", uint64_t{0})};
}

/// CLI11 gathers values flag by flag, so their order across two flags has to be put back.
void completeEditing(const CLI::App& app, RewriteOptions& options) {
  using Kind = RewriteOptions::Source::Kind;
  const CLI::Option* files = app.get_option("--pattern");
  const CLI::Option* sets = app.get_option("--rules");
  std::vector<RewriteOptions::Source>& sources = options.sources;
  size_t file = 0;
  size_t set = 0;
  for (const CLI::Option* option : app.parse_order()) {
    if (option == files) sources.push_back({Kind::File, files->results().at(file++)});
    if (option != sets) continue;
    for (const std::string& name : namesIn(sets->results().at(set++))) sources.push_back({Kind::BuiltIn, name});
  }
  for (const CLI::Option* option : app.parse_order()) {
    if (option->get_group() == "Evaluation" && !options.verify) throw Failure(option->get_name() + " needs --verify");
  }
}

void complete(const CLI::App& app, RewriteOptions& options) {
  completeEditing(app, options);
  if (options.sources.empty())
    throw Failure("rewrite needs --pattern FILE or --rules NAME; 'gm rules' lists the names");
}

void declare(CLI::App& app, RewriteOptions& options) {
  addInput(app, options.input);
  const Setter later = [](const std::string&) {};
  addValue(app, "--pattern", "FILE", "A rule file, or a pattern to merge", later)->take_all();
  addValue(app, "--rules", "A,B", "Built-in rule sets; see 'gm rules'", later)->take_all();
  addNumber(app, "--opset", "Raise an ONNX model to this opset first", int64_t{1}, options.opset);
  app.add_flag("--freeze", options.freeze,
               "Treat weights that are also inputs, and unchanging variables, as constants");
  addText(app, "--op", "NAME", "The operator that a pattern merges into; by default its name", options.op);
  app.add_flag("--no-body", options.noBody, kNoBodyHelp);
  addNumber(app, "--max-rounds", "Give up on rules that still fire after this many rounds", 1, options.maxRounds);
  app.add_flag("--explain", options.explain, "Show near misses and refusals, grouped by cause");
  app.add_flag("--dry-run", options.dryRun, "Count the rewrites, and write no model");
  const auto expect = [&options](const std::string& word) { options.expectations.push_back(expectationIn(word)); };
  addValue(app, "--expect", "RULE=N", "Exit with 1 unless the rule applies N times", expect)->take_all();
  addText(app, "--report", "FILE", "Write counts and times as JSON", options.report);
  addText(app, "--diff", "DIR", "Write the graphs before and after, linked for Model Explorer", options.diff);
  app.add_flag("--verify", options.verify, "Check each rewrite by evaluating it; exit with 1 at a wrong one");
  addTrial(app, options.trial, true);
  addOutput(app, options.output);
}

/// `1,3,8`, also as other tools print it: `[1, 3, 8]` or `1x3x8`.
std::vector<int64_t> sizesIn(std::string text) {
  std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == '(' || c == ')'; });
  std::replace(text.begin(), text.end(), 'x', ',');
  std::vector<int64_t> sizes;
  for (const std::string& size : escapedPartsOf(text, ',', text.size() + 1))
    sizes.push_back(numberIn(std::string(absl::StripAsciiWhitespace(size)), "--shape", int64_t{0}));
  return sizes;
}

void complete(const CLI::App& app, SimplifyOptions& options) { completeEditing(app, options); }

void declare(CLI::App& app, SimplifyOptions& options) {
  const auto setShape = [&options](const std::string& word) {
    const auto [name, sizes] = assignmentIn(word, "--shape", "NAME=1,3,224,224");
    setOnce(options.sizes.shapes, name, sizesIn(sizes), "--shape");
  };
  addValue(app, "--shape", "NAME=1,3,224,224", "Fix the sizes of an input", setShape)->take_all();
  addDim(app, "Fix a symbolic size everywhere", options.sizes.dims);
  app.add_flag("--inline", options.inlines, "Replace calls of functions and merged operators by their bodies");
  addNames(app, "--skip", "Leave out these passes, rules or rule sets", options.skip);
  declare(app, static_cast<RewriteOptions&>(options));
}

void declare(CLI::App& app, RulesOptions& options) { addText(app, "NAME", "", "The set to print", options.name); }

void complete(const CLI::App& /*app*/, MergeOptions& options) {
  const bool byName = !options.starts.empty() || !options.ends.empty();
  const int ways =
      int{byName} + int{!options.module.empty()} + int{!options.pattern.empty()} + int{!options.plugins.empty()};
  if (ways != 1) throw Failure("merge needs exactly one of --start with --end, --module, --pattern and --plugin");
  if (options.starts.empty() != options.ends.empty()) throw Failure("merge needs --start and --end together");
  if (!options.plugins.empty() && !options.op.empty()) throw Failure("a plugin names its own operator; drop --op");
  if (options.batch && options.plugins.empty()) throw Failure("--batch calls a plugin's hook, so it needs --plugin");
  if ((byName || !options.module.empty()) && options.op.empty() && !options.dryRun) {
    throw Failure("merge needs --op NAME for the new operator");
  }
}

void declare(CLI::App& app, MergeOptions& options) {
  addInput(app, options.input);
  addNames(app, "--start", "The first nodes of the region: node or tensor names, or globs", options.starts);
  addNames(app, "--end", "Its last nodes", options.ends);
  addText(app, "--module", "PATH_OR_CLASS", "Merge each call of this module", options.module);
  addText(app, "--pattern", "FILE", "Merge each match of this pattern", options.pattern);
  const auto addPlugin = [&options](const std::string& path) { options.plugins.push_back(path); };
  addValue(app, "--plugin", "FILE", "A JSON file or shared library that describes the merge", addPlugin)->take_all();
  addText(app, "--op", "NAME", "The new operator", options.op);
  app.add_flag("--no-body", options.noBody, kNoBodyHelp);
  addChoice<bool>(app, "--layout", "With nhwc, the operator takes and gives channels last, between transposes",
                  {{"nchw", false}, {"nhwc", true}}, options.nhwc);
  addNumber(app, "--batch", "Have the plugin adapt its operator to this batch size", int64_t{1}, options.batch);
  app.add_flag("--dry-run", options.dryRun, "List the members, inputs and outputs, and write no model");
  addOutput(app, options.output);
}

void declare(CLI::App& app, ExtractOptions& options) {
  addInput(app, options.input);
  addNames(app, "--start", "The first nodes: node or tensor names, or globs; by default the inputs", options.starts);
  addNames(app, "--end", "The last nodes", options.ends)->required();
  app.add_flag("--dry-run", options.dryRun, "List the members, inputs and outputs, and write no model");
  addOutput(app, options.output);
}

void declare(CLI::App& app, RunOptions& options) {
  addInput(app, options.input);
  addFeed(app, options.feed, false);
  addText(app, "-o,--output", "OUT.npz", "Where to write the results; by default their statistics are printed",
          options.output);
  app.add_flag("--json", options.json, "Print the statistics as JSON");
}

void complete(const CLI::App& app, DiffOptions& options) {
  if (app.count("--run") == 0) throw Failure("diff compares the numbers that two models give, and needs --run");
  if (options.first.path == "-" && options.second.path == "-")
    throw Failure("only one model can come from standard input");
  options.second.load.program = options.first.load.program;
}

void declare(CLI::App& app, DiffOptions& options) {
  addText(app, "A", "", "The first model", options.first.path)->required();
  addText(app, "B", "", "The second model", options.second.path)->required();
  addText(app, "--model", "NAME", "Which program of .pt2 files, signature of .tflite files or tags of SavedModels",
          options.first.load.program);
  addWeightsFile(app, "The .caffemodel of the first model; by default the one with the same stem", options.first);
  app.add_flag("--run")->description("Evaluate both on the same inputs, and compare their outputs");
  addFeed(app, options.feed, true);
  app.add_flag("--json", options.json, "Print JSON");
}

/// Naming the command sets `footer` to its page's.
template <typename Options>
void addCommand(CLI::App& gm, const help::Page& page, Invocation& invocation, std::string_view& footer) {
  CLI::App& app = *gm.add_subcommand(page.name, page.job)->group("Commands");
  const auto options = std::make_shared<Options>();
  declare(app, *options);
  addLogFlags(app, invocation.logLevel);
  app.preparse_callback([&page, &footer](size_t /*words*/) { footer = page.footer; });
  app.final_callback([&app, options, &invocation] {
    complete(app, *options);
    invocation.command = *options;
  });
}

// Words that CLI11 did not know. They come first among errors, since a misspelt flag also makes one go missing.

std::string suggestFlag(const CLI::App& app, const std::string& word) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  return didYouMean(word.substr(0, word.find('=')), {flags.begin(), flags.end()});
}

std::string suggestCommand(const CLI::App& gm, const std::string& word) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : gm.get_subcommands({})) names.emplace_back(command->get_name());
  return didYouMean(word, names);
}

void refuseUnknownWords(const CLI::App& app) {
  const bool top = app.get_parent() == nullptr;
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    const bool flag = word.size() > 1 && word.front() == '-';
    std::string hint = flag ? suggestFlag(app, word) : suggestCommand(app, word);
    if (!flag && app.get_option_no_throw("--output") && !app.count("--output")) hint = "; an output goes after -o";
    if (hint.empty()) hint = "; see 'gm " + (top ? "" : app.get_name() + ' ') + "--help'";
    const char* what = top ? "unknown command " : "unexpected argument ";
    throw Failure((flag ? "unknown flag " : what) + quote(word) + hint);
  }
  for (const CLI::App* command : app.get_subcommands()) refuseUnknownWords(*command);
}

}  // namespace

std::optional<Invocation> parseCommandLine(int argc, const char* const* argv) {
  Invocation invocation;
  std::string_view footer = help::kGm.footer;  // Kept from CLI11, whose newer releases wrap its commands as prose.
  CLI::App gm(help::kGm.job, help::kGm.name);
  gm.require_subcommand(0, 1);
  gm.get_formatter()->label("SUBCOMMAND", "COMMAND");
  gm.set_version_flag("--version", "gm " + std::string(graphmatch::version()));
  addLogFlags(gm, invocation.logLevel);
  addCommand<ConvertOptions>(gm, help::kConvert, invocation, footer);
  addCommand<InfoOptions>(gm, help::kInfo, invocation, footer);
  addCommand<MatchOptions>(gm, help::kMatch, invocation, footer);
  addCommand<RewriteOptions>(gm, help::kRewrite, invocation, footer);
  addCommand<SimplifyOptions>(gm, help::kSimplify, invocation, footer);
  addCommand<RulesOptions>(gm, help::kRules, invocation, footer);
  addCommand<MergeOptions>(gm, help::kMerge, invocation, footer);
  addCommand<ExtractOptions>(gm, help::kExtract, invocation, footer);
  addCommand<RunOptions>(gm, help::kRun, invocation, footer);
  addCommand<DiffOptions>(gm, help::kDiff, invocation, footer);
  try {
    gm.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    const std::string flags = gm.help();
    print(flags.substr(0, flags.find_last_not_of('\n') + 1).append("\n").append(footer).append("\n"));
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + '\n');
    return std::nullopt;
  } catch (const CLI::ArgumentMismatch& error) {
    refuseUnknownWords(gm);
    const std::string_view said = error.what();
    throw Failure(graphmatch::printable(said.substr(0, said.find(':'))) + " takes one value");
  } catch (const std::runtime_error& error) {
    refuseUnknownWords(gm);
    throw Failure(graphmatch::printable(error.what()));
  }
  if (gm.get_subcommands().empty()) throw Failure("expected a command, such as convert; see 'gm --help'");
  return invocation;
}

}  // namespace gm
