#include <algorithm>
#include <system_error>

#include "analysis/nesting.h"
#include "base/failure.h"
#include "base/log.h"
#include "base/output/paths.h"
#include "base/status.h"
#include "formats/codecs.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/io/io.h"
#include "io/detect.h"
#include "io/format.h"

namespace graphmatch {
namespace {

using Loaded = absl::StatusOr<std::unique_ptr<Model>>;

std::string shownAs(const std::filesystem::path& path) { return path == "-" ? "<stdin>" : printable(path.string()); }

/// The codec for a file of `size` bytes that starts with `content`, unless it is too large for that format.
absl::StatusOr<const Codec*> admit(std::string_view content, uint64_t size, const std::filesystem::path& path) {
  const absl::StatusOr<const Codec*> codec = detectCodec(content, codecOfExtension(path));
  GM_RETURN_IF_ERROR(within(shownAs(path), codec.status()));
  if ((*codec)->traits().isText && size > limits::kTextModelBytes) {
    return overLimit(shownAs(path), ": a model that is text has at most ", limits::kTextModelBytes >> 20, " MB");
  }
  return *codec;
}

absl::Status checkProgram(const Codec& codec, const ModelSource& source) {
  if (source.program.empty() || codec.traits().holdsPrograms) return absl::OkStatus();
  std::vector<std::string> titles;
  for (const Codec* other : allCodecs()) {
    if (other->traits().holdsPrograms) titles.emplace_back(other->traits().title);
  }
  return invalid(source.shown, ": has no program ", quote(source.program), "; only a ", listAlternatives(titles),
                 " can hold several");
}

/// The path beside which the files of a model lie: `path`, or that of the regular file behind a standard stream.
std::filesystem::path placeOf(const std::filesystem::path& path) {
  if (path != "-" && !namesDescriptor(path)) return path;
  const std::filesystem::path descriptor = path == "-" ? "/dev/stdin" : path;
  const std::filesystem::path real = realPathOf(descriptor);
  std::error_code missing;
  const bool hasName = !namesDescriptor(real) && std::filesystem::equivalent(real, descriptor, missing);
  return hasName && std::filesystem::is_regular_file(real, missing) ? real : path;
}

Loaded decode(const Bytes& bytes, const std::filesystem::path& path, const std::filesystem::path& place,
              const LoadOptions& options) {
  const ModelSource source{.bytes = bytes,
                           .path = place,
                           .shown = shownAs(path),
                           .program = options.program,
                           .weightsFile = options.weightsFile};
  GM_ASSIGN_OR_RETURN(const Codec* codec, admit(bytes.view(), bytes.size(), path));
  GM_RETURN_IF_ERROR(checkProgram(*codec, source));
  if (!source.weightsFile.empty() && !codec->traits().takesWeightsFile)
    return invalid(source.shown, ": this kind of model (", codec->traits().title, ") takes no file of weights");
  GM_ASSIGN_OR_RETURN(std::unique_ptr<Model> model, guarded([&] { return codec->read(source); }));
  if (place == "-" && source.weightsFile.empty() && !codec->companions(*model, {}).empty()) {
    warn(source.shown, ": a stream has no folder, so the model's data files are taken from the current one; ",
         "pass its path if they are elsewhere");
  }
  model->info().fileName = path == "-" ? "stdin" : path.filename().string();
  propagateConstants(*model);
  if (model->edited()) model->markUnedited();
  logAt(LogLevel::Debug, "read ", source.shown, " as ", nameOf(codec->traits().format), ": ",
        counted(model->graph().size(), "node"));
  return model;
}

}  // namespace

Loaded loadModel(const std::filesystem::path& path, const LoadOptions& options) {
  const std::filesystem::path file = fileToRead(path, readingCodecs());
  std::error_code missing;
  if (std::filesystem::is_directory(file, missing))
    return invalid(shownAs(path),
                   ": cannot read: Is a directory, and not that of a model; pass the model's own folder or file");
  const auto screen = [&](std::string_view start, uint64_t size) { return admit(start, size, file).status(); };
  GM_ASSIGN_OR_RETURN(const Bytes bytes, Bytes::fromFile(file, screen));
  return decode(bytes, file, placeOf(file), options);
}

Loaded loadModel(const Bytes& bytes, const std::filesystem::path& path, const LoadOptions& options) {
  return decode(bytes, path, path, options);
}

std::vector<std::filesystem::path> dataFilesOf(const Model& model) {
  const std::vector<Companion> companions = codecOf(model.info().format).companions(model, {});
  std::vector<std::filesystem::path> paths(companions.size());
  std::ranges::transform(companions, paths.begin(), &Companion::path);
  return paths;
}

void protectInput(const Model& model, const std::filesystem::path& path, OutputSet& outputs) {
  const std::filesystem::path file = placeOf(fileToRead(path, readingCodecs()));
  outputs.protect(file, OutputSet::Role::Model);
  for (const Companion& companion : codecOf(model.info().format).companions(model, file == "-" ? "" : file)) {
    outputs.protect(companion.path, companion.role);
  }
}

}  // namespace graphmatch
