#include <algorithm>

#include "base/failure.h"
#include "base/log.h"
#include "base/output/paths.h"
#include "base/output/sinks.h"
#include "base/status.h"
#include "graphmatch/io/io.h"
#include "io/format.h"

namespace graphmatch {
namespace {

absl::Status encode(const Model& model, Format format, const Destination& destination, const SaveOptions& options) {
  // No writer could make a loadable file of a broken graph.
  if (model.edited()) GM_RETURN_IF_ERROR(model.verify());
  return guarded([&] { return codecOf(format).write(model, destination, {options.view, options.forceReencode}); });
}

absl::Status encodeInto(Output& out, Destination::Kind kind, const Model& model, Format format,
                        const SaveOptions& options) {
  GM_RETURN_IF_ERROR(formatToSave(model, "-", format).status());
  const auto write = [&](const OutputSet::Producer& produce) { return produce(out); };
  return encode(model, format, {kind, write}, options);
}

OutputSet::FileOptions optionsOfFile(const Model& model, Format format, const std::string& shown,
                                     const SaveOptions& options) {
  // A view must not take the place of the model that it shows.
  const bool mayReplaceInput = options.mayReplaceInput && format == model.info().format;
  OutputSet::FileOptions file{.role = mayReplaceInput ? OutputSet::Role::Model : OutputSet::Role::Other};
  if (options.progress) {
    file.onProgress = [&options, total = codecOf(format).estimateSize(model)](uint64_t written) {
      options.progress(written, std::max(written, total));
    };
  }
  file.onCommit = [=](uint64_t size) {
    logAt(LogLevel::Debug, "wrote ", shown, " as ", nameOf(format), ": ", counted(size, "byte"));
  };
  return file;
}

}  // namespace

absl::Status addModel(const Model& model, const std::filesystem::path& path, OutputSet& outputs,
                      const SaveOptions& options) {
  GM_ASSIGN_OR_RETURN(const Format format, formatToSave(model, path, options.format));
  for (const Companion& companion : codecOf(model.info().format).companions(model, {})) {
    outputs.protect(companion.path, companion.role);
  }
  const std::string shown = shownAsOutput(path);
  const OutputSet::FileOptions file = optionsOfFile(model, format, shown, options);
  const Destination destination{
      .kind = isStream(path) ? Destination::Kind::Stream : Destination::Kind::File,
      .write = [&](const OutputSet::Producer& produce) { return outputs.add(path, produce, file); },
      .outputs = &outputs,
      .path = path};
  const absl::Status status = encode(model, format, destination, options);
  return messageOf(status).starts_with(shown + ": ") ? status : within(shown, status);
}

absl::Status saveModel(const Model& model, const std::filesystem::path& path, const SaveOptions& options) {
  OutputSet outputs;
  GM_RETURN_IF_ERROR(outputs.stage([&] { return addModel(model, path, outputs, options); }));
  return outputs.commit();
}

absl::StatusOr<std::string> saveToString(const Model& model, Format format, const SaveOptions& options) {
  StringOutput out;
  GM_RETURN_IF_ERROR(encodeInto(out, Destination::Kind::Stream, model, format, options));
  return out.take();
}

absl::Status checkSavable(const Model& model, const SaveOptions& options) {
  NullOutput out;
  return encodeInto(out, Destination::Kind::Undecided, model, options.format.value_or(model.info().format), options);
}

}  // namespace graphmatch
