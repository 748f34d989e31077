#include "options.h"

#include <string_view>
#include <utility>

#include <absl/strings/match.h>

#include "console.h"
#include "edit_steps.h"
#include "failure.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/version.h"
#include "help.h"
#include "shared_flags.h"

namespace gm {
namespace {

constexpr const char* kNoBodyHelp = "Write merged operators as bare custom ones, for a vendor's toolchain";

using graphmatch::didYouMean;
using graphmatch::quote;

// For each command, `declare` adds its flags, and `complete` does what needs all of them parsed.

template <typename Options>
void complete(const CLI::App& /*app*/, Options& /*options*/) {}

void complete(const CLI::App& /*app*/, ConvertOptions& options) {
  const std::string& path = options.output.path;
  const bool writesArrays =
      !options.output.format && (absl::EndsWithIgnoreCase(path, ".npz") || absl::EndsWithIgnoreCase(path, ".npy"));
  if (!writesArrays && !options.weights.empty()) throw Failure("--weights needs -o FILE.npz");
  if (writesArrays && options.weights.empty()) options.weights = {"*"};
}

void declare(CLI::App& app, ConvertOptions& options) {
  addInput(app, options.input);
  addNames(app, "--weights", "With -o FILE.npz, only the weights with these names or globs", options.weights);
  addOutput(app, options.output, "Where to write, in the format of its extension; by default JSON is printed");
}

void declare(CLI::App& app, ViewCommandOptions& options) {
  addInput(app, options.input);
  addOutput(app, options.output, "Only write the view, as .svg, .dot or .json");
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
  addExplain(app, "Show near misses, grouped by cause", options.explain, options.at);
  addOutput(app, options.output, "Also write a view with the matches coloured");
}

RewriteOptions::Expectation expectationIn(const std::string& word) {
  const size_t equals = word.rfind('=');
  if (equals == 0 || equals == std::string::npos) throw Failure("--expect: expected RULE=N, found " + quote(word));
  return {word.substr(0, equals), numberIn(word.substr(equals + 1), "--expect", uint64_t{0})};
}

/// CLI11 gathers values flag by flag, so their order across two flags has to be put back.
void completeRewriting(const CLI::App& app, RewriteOptions& options) {
  using Kind = RewriteOptions::Source::Kind;
  const CLI::Option* files = app.get_option("--pattern");
  const CLI::Option* sets = app.get_option("--rules");
  std::vector<RewriteOptions::Source>& sources = options.sources;
  size_t file = 0;
  size_t set = 0;
  size_t phase = 0;
  const auto endPhase = [&] {
    if (sources.empty() || sources.back().phase != phase) throw Failure("--then goes between two --pattern or --rules");
    ++phase;
  };
  for (const CLI::Option* option : app.parse_order()) {
    if (option->get_name() == "--then") endPhase();
    if (option == files) sources.push_back({Kind::File, files->results().at(file++), phase});
    if (option != sets) continue;
    for (const std::string& name : namesIn(sets->results().at(set++))) sources.push_back({Kind::BuiltIn, name, phase});
  }
  if (phase > 0) endPhase();
  for (const CLI::Option* option : app.parse_order()) {
    if (option->get_group() == "Evaluation" && !options.verify) throw Failure(option->get_name() + " needs --verify");
  }
}

void complete(const CLI::App& app, RewriteOptions& options) {
  completeRewriting(app, options);
  if (options.sources.empty())
    throw Failure("rewrite needs --pattern FILE or --rules NAME; 'gm rules' lists the names");
}

void declare(CLI::App& app, RewriteOptions& options) {
  addInput(app, options.input);
  const Setter later = [](const std::string&) {};
  addValue(app, "--pattern", "FILE", "A rule file, or a pattern to merge", later)->take_all();
  addValue(app, "--rules", "A,B", "Built-in rule sets; see 'gm rules'", later)->take_all();
  app.add_flag("--then")->description("Let the rules so far settle before the later ones start");
  addSupported(app, "A back end's operators: lower only what it lacks, and fuse only to what it has",
               options.supported);
  addNumber(app, "--opset", "Raise an ONNX model to this opset first", int64_t{1}, options.opset);
  app.add_flag("--freeze", options.freeze,
               "Treat weights that are also inputs, and unchanging variables, as constants");
  addText(app, "--op", "NAME", "The operator that a pattern merges into; by default its name", options.op);
  CLI::Option* noBody = app.add_flag("--no-body", options.noBody, kNoBodyHelp);
  app.add_flag("--keep-body", options.keepBody, "Give a rule's custom operator the match as its body, so that it runs")
      ->excludes(noBody);
  addNumber(app, "--max-rounds", "Give up on rules that still fire after this many rounds", 1, options.maxRounds);
  addExplain(app, "Show near misses and refusals, grouped by cause", options.explain, options.at);
  app.add_flag("--dry-run", options.dryRun, "Count the rewrites, and write no model");
  const auto expect = [&options](const std::string& word) { options.expectations.push_back(expectationIn(word)); };
  addValue(app, "--expect", "RULE=N", "Exit with 1 unless the rule applies N times", expect)->take_all();
  addText(app, "--report", "FILE", "Write counts and times as JSON", options.report);
  addText(app, "--diff", "DIR", "Write the graphs before and after, linked for Model Explorer", options.diff);
  app.add_flag("--verify", options.verify, "Check each rewrite by evaluating it; exit with 1 at a wrong one");
  addTrial(app, options.trial, true);
  addOutput(app, options.output);
}

void complete(const CLI::App& app, SimplifyOptions& options) { completeRewriting(app, options); }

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

void complete(const CLI::App& /*app*/, ExtractOptions& options) {
  const graphmatch::Cut& cut = options.cut;
  const bool hasBounds = !cut.bounds.starts.empty() || !cut.bounds.ends.empty() || !cut.inputs.empty();
  if (!hasBounds && cut.module.empty()) throw Failure("--end is required, or else --start, --inputs or --module");
  if (hasBounds && !cut.module.empty())
    throw Failure("--module names the whole region; drop --start, --inputs and --end");
  if (!cut.inputs.empty() && !cut.bounds.starts.empty()) throw Failure("give either --start or --inputs");
  if (options.asPattern && options.output.format) throw Failure("--as-pattern writes a pattern; drop --to");
}

void declare(CLI::App& app, ExtractOptions& options) {
  graphmatch::Cut& cut = options.cut;
  const auto addTyped = [&](const char* flag, const char* help, std::vector<std::string>& names) {
    const auto add = [flag, &names, &cut](const std::string& list) {
      for (const auto& [name, type] : typedNamesIn(list, flag)) {
        names.push_back(name);
        if (type) setOnce(cut.types, name, *type, flag);
      }
    };
    addValue(app, flag, "A[=TYPE],B", help, add)->take_all();
  };
  addInput(app, options.input);
  addNames(app, "--start", "The first nodes: node or tensor names, or globs; by default the inputs", cut.bounds.starts);
  addTyped("--inputs", "Tensors to cut at, which become the inputs", cut.inputs);
  addTyped("--end", "The last nodes; by default the outputs", cut.bounds.ends);
  addText(app, "--module", "PATH_OR_CLASS", "The first call of this module", cut.module);
  app.add_flag("--as-pattern", options.asPattern, "Write a pattern that finds the region's other instances");
  app.add_flag("--dry-run", options.dryRun, "List the members, inputs and outputs, and write no model");
  addOutput(app, options.output);
}

void declare(CLI::App& app, CheckOptions& options) {
  addInput(app, options.input);
  addSupported(app, "The back end's operators, and patterns for those that it has in part", options.supported)
      ->required();
  app.add_flag("--json", options.json, "Print JSON");
  addOutput(app, options.output, "Also write a view with the unsupported calls coloured");
}

void declare(CLI::App& app, PartitionOptions& options) {
  addInput(app, options.input);
  addSupported(app, "The back end's operators, and patterns for those that it has in part", options.supported)
      ->required();
  addText(app, "--op", "NAME", "The operator that each region becomes (default Region)", options.regions.op);
  addNumber(app, "--min-nodes", "Leave regions of fewer calls as they are", size_t{1}, options.regions.minNodes);
  addText(app, "--parts", "DIR", "Also write each region and each stretch between as a model", options.parts);
  app.add_flag("--no-body", options.noBody, kNoBodyHelp);
  app.add_flag("--json", options.json, "Print the regions as JSON");
  app.add_flag("--dry-run", options.dryRun, "List the regions, and write nothing");
  addOutput(app, options.output);
}

/// CLI11 gathers values flag by flag, so their order has to be put back.
void complete(const CLI::App& app, EditOptions& options) {
  std::map<const CLI::Option*, size_t> taken;
  for (const CLI::Option* option : app.parse_order()) {
    if (option->get_group() != "Edits") continue;
    const bool isSwitch = option->get_expected_min() == 0;
    addEditStep(option->get_name(), isSwitch ? "" : option->results().at(taken[option]++), options);
  }
  if (options.steps.empty()) throw Failure("edit needs something to do, such as --rename; see 'gm edit --help'");
}

void declare(CLI::App& app, EditOptions& options) {
  addInput(app, options.input);
  for (const EditFlag& flag : editFlags()) {
    const Setter later = [](const std::string&) {};
    CLI::Option* option = flag.form ? addValue(app, flag.name, flag.form, flag.help, later)->take_all()
                                    : app.add_flag(flag.name)->description(flag.help);
    option->group("Edits");
  }
  app.add_flag("--dry-run", options.dryRun, "Check the edits, and write no model");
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
  for (const CLI::Option* option : app.parse_order()) {
    if (option->get_group() == "Evaluation" && !options.run) throw Failure(option->get_name() + " needs --run");
  }
  if (options.run && !options.folder.empty())
    throw Failure("-o shows how the graphs differ, and --run only compares numbers");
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
  addText(app, "-o,--output", "DIR", "Write both graphs, linked for Model Explorer", options.folder);
  app.add_flag("--run", options.run, "Compare only the numbers: evaluate both on the same inputs");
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
  addCommand<ViewCommandOptions>(gm, help::kView, invocation, footer);
  addCommand<InfoOptions>(gm, help::kInfo, invocation, footer);
  addCommand<MatchOptions>(gm, help::kMatch, invocation, footer);
  addCommand<RewriteOptions>(gm, help::kRewrite, invocation, footer);
  addCommand<SimplifyOptions>(gm, help::kSimplify, invocation, footer);
  addCommand<RulesOptions>(gm, help::kRules, invocation, footer);
  addCommand<MergeOptions>(gm, help::kMerge, invocation, footer);
  addCommand<ExtractOptions>(gm, help::kExtract, invocation, footer);
  addCommand<EditOptions>(gm, help::kEdit, invocation, footer);
  addCommand<CheckOptions>(gm, help::kCheck, invocation, footer);
  addCommand<PartitionOptions>(gm, help::kPartition, invocation, footer);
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
