#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graphmatch/backend/backend.h"
#include "graphmatch/base/logger.h"
#include "graphmatch/io/io.h"
#include "graphmatch/run/run.h"
#include "graphmatch/simplify/simplify.h"
#include "graphmatch/subgraph/region.h"

// What the command line says, as plain data. An empty string is a flag that was not given.
namespace gm {

struct Host;

struct InputOptions {
  std::string path = "-";
  graphmatch::LoadOptions load;
  Host* host = nullptr;  ///< If set, it has the model, and `path` only tells where that came from.
};

struct OutputOptions {
  std::string path;
  std::optional<graphmatch::Format> format;
  graphmatch::ViewOptions view;

  bool given() const { return !path.empty() || format; }
  bool takesStandardOutput() const { return given() && pathOrDash() == "-"; }
  bool narrowsPicture() const { return view.depth || !view.around.empty(); }
  std::string pathOrDash() const { return path.empty() ? "-" : path; }
};

struct ConvertOptions {
  InputOptions input;
  OutputOptions output;
  std::vector<std::string> weights;  ///< Globs. There are some exactly if the output is a file of arrays.
};

struct ViewCommandOptions {
  InputOptions input;
  OutputOptions output;
};

struct InfoOptions {
  InputOptions input;
  bool json = false;
};

struct MatchOptions {
  InputOptions input;
  OutputOptions output;
  std::string pattern;
  bool count = false;
  bool json = false;
  bool explain = false;
  std::string at;
};

struct RewriteOptions {
  /// One `--pattern`, or one name of a `--rules`.
  struct Source {
    enum class Kind : uint8_t { File, BuiltIn };
    Kind kind;
    std::string name;
    size_t phase = 0;  ///< The number of `--then` before it.
  };

  /// One `--expect RULE=N`.
  struct Expectation {
    std::string rule;
    uint64_t count;
  };

  InputOptions input;
  OutputOptions output;
  std::vector<Source> sources;  ///< In the order given. Only `gm simplify` may have none.
  std::vector<Expectation> expectations;
  std::string op;
  std::string report;
  std::string diff;
  std::optional<int> maxRounds;
  bool explain = false;
  bool dryRun = false;
  bool verify = false;
  graphmatch::TrialOptions trial;
  std::optional<int64_t> opset;
  bool freeze = false;
  bool noBody = false;
  bool keepBody = false;
  std::string supported;
  std::string at;
};

struct SimplifyOptions : RewriteOptions {
  graphmatch::FixedSizes sizes;
  std::vector<std::string> skip;
  bool inlines = false;
};

struct RulesOptions {
  std::string name;
};

/// The region comes from exactly one of `starts` with `ends`, `module`, `pattern` and `plugins`.
struct MergeOptions {
  InputOptions input;
  OutputOptions output;
  std::vector<std::string> starts;
  std::vector<std::string> ends;
  std::string module;
  std::string pattern;
  std::vector<std::string> plugins;
  std::string op;     ///< Given with `starts` and `module`, unless in a dry run; never with `plugins`.
  bool nhwc = false;  ///< `--layout nhwc`.
  std::optional<int64_t> batch;
  bool noBody = false;
  bool dryRun = false;
};

struct ExtractOptions {
  InputOptions input;
  OutputOptions output;
  graphmatch::Cut cut;
  bool asPattern = false;
  bool dryRun = false;
};

struct CheckOptions {
  InputOptions input;
  OutputOptions output;
  std::string supported;
  bool json = false;
};

struct PartitionOptions {
  InputOptions input;
  OutputOptions output;
  std::string supported;
  graphmatch::PartitionOptions regions;
  std::string parts;
  bool noBody = false;
  bool json = false;
  bool dryRun = false;
};

struct EditOptions {
  /// One flag.
  struct Step {
    std::string words;  ///< As the user gave it.
    std::function<absl::Status(graphmatch::Model&)> apply;
  };

  InputOptions input;
  OutputOptions output;
  std::vector<Step> steps;         ///< In the order given. Never empty.
  std::vector<std::string> files;  ///< Those that the steps read.
  bool dryRun = false;
};

/// What a model runs on.
struct FeedOptions {
  /// One `--input NAME=FILE`.
  struct Array {
    std::string name;
    std::string path;
  };

  std::vector<std::string> archives;
  std::vector<Array> arrays;
  graphmatch::RunOptions run;  ///< Without its inputs.
};

struct RunOptions {
  InputOptions input;
  FeedOptions feed;
  std::string output;
  bool json = false;
};

struct DiffOptions {
  InputOptions first;
  InputOptions second;
  bool run = false;
  FeedOptions feed;
  std::string folder;
  bool json = false;
};

using Command = std::variant<ConvertOptions, InfoOptions, MatchOptions, RewriteOptions, RulesOptions, MergeOptions,
                             ExtractOptions, RunOptions, DiffOptions, SimplifyOptions, CheckOptions, PartitionOptions,
                             EditOptions, ViewCommandOptions>;

struct Invocation {
  Command command;
  graphmatch::LogLevel logLevel = graphmatch::LogLevel::Info;
};

/// Returns nothing if the command line asked for help or the version, which it has then printed. Throws Failure.
std::optional<Invocation> parseCommandLine(int argc, const char* const* argv);

}  // namespace gm
