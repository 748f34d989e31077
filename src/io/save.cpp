#include <algorithm>

#include "base/log.h"
#include "base/status.h"
#include "formats/dot/dot.h"
#include "formats/explorer/explorer.h"
#include "formats/onnx/onnx.h"
#include "formats/pt2/pt2.h"
#include "formats/tnn/tnn.h"
#include "graphmatch/io/io.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

/// The file that an output will become; absent for a stream or a string, which have no folder for files beside them.
using Destination = std::optional<std::filesystem::path>;

Destination destinationOf(const std::filesystem::path& path) {
  std::error_code missing;
  if (path == "-" || std::filesystem::is_other(path, missing)) return std::nullopt;
  return path;
}

absl::Status encode(const Model& model, Format format, const Destination& destination, const SaveOptions& options,
                    Output& out) {
  switch (format) {
    case Format::Pt2: return pt2::write(model, out, {.forceReencode = options.forceReencode});
    case Format::Onnx: return onnx::write(model, out, {destination, options.forceReencode});
    case Format::Tnn: return tnn::write(model.graph(), out, {.forceReencode = options.forceReencode});
    case Format::Explorer: return explorer::write(model, options.view, out);
    case Format::Dot: return dot::write(model, options.view, out);
    case Format::Text: break;
  }
  printModel(model, out);
  return absl::OkStatus();
}

/// An edited model is checked first, since no writer could make a loadable file of a broken graph.
absl::Status checkEdits(const Model& model) { return model.edited() ? model.verify() : absl::OkStatus(); }

uint64_t estimateSize(const Model& model, Format format) {
  constexpr uint64_t kBytesPerNode = 500;
  if (format == Format::Pt2) return pt2::estimatedSize(model);
  return model.nodeCount() * kBytesPerNode + (format == Format::Onnx ? summarize(model).weights.bytes : 0);
}

std::filesystem::path operatorModuleOf(const std::filesystem::path& archive) {
  return archive.parent_path() / (archive.stem().string() + "_ops.py");
}

/// The user did not name this file, so only an earlier module may be replaced. Its first line tells.
absl::Status checkReplaceable(const std::filesystem::path& path, std::string_view source) {
  const Bytes existing = Bytes::fromFile(path).value_or(Bytes());
  if (existing.empty() || existing.view().starts_with(source.substr(0, source.find('\n')))) return absl::OkStatus();
  return invalid("its operators belong in ", printable(path.string()),
                 ", which holds something else; move that, or pick another output name");
}

/// Writes the `STEM_ops.py` of a .pt2 with merged operators, and leaves it to the caller to commit. Null if none is
/// due.
absl::StatusOr<std::unique_ptr<OutputFile>> stageOperatorModule(const Model& model, Format format,
                                                                const Destination& destination) {
  if (format != Format::Pt2) return nullptr;
  GM_ASSIGN_OR_RETURN(const std::optional<std::string> source, pt2::operatorModule(model));
  if (!source) return nullptr;
  if (!destination) return invalid("a .pt2 with merged operators needs a Python module beside it; write it to a file");
  const std::filesystem::path path = operatorModuleOf(*destination);
  GM_RETURN_IF_ERROR(checkReplaceable(path, *source));
  GM_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file, OutputFile::create(path));
  file->write(*source);
  GM_RETURN_IF_ERROR(file->flush());
  return file;
}

}  // namespace

absl::Status saveModel(const Model& model, const std::filesystem::path& path, const SaveOptions& options) {
  const std::string shown = path == "-" ? "standard output" : printable(path.string());
  const auto named = [&](const absl::Status& status) {
    return messageOf(status).starts_with(shown + ": ") ? status : within(shown, status);
  };
  GM_ASSIGN_OR_RETURN(const Format format, formatToSave(model, path, options.format));
  GM_RETURN_IF_ERROR(named(checkEdits(model)));
  GM_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, OutputFile::create(path));
  if (options.progress) {
    file->onProgress([&options, total = estimateSize(model, format)](uint64_t written) {
      options.progress(written, std::max(written, total));
    });
  }
  const Destination destination = destinationOf(path);
  const absl::StatusOr<std::unique_ptr<OutputFile>> module = stageOperatorModule(model, format, destination);
  GM_RETURN_IF_ERROR(named(module.status()));
  GM_RETURN_IF_ERROR(named(encode(model, format, destination, options, *file)));
  // Every byte of both files is written before either takes its place.
  GM_RETURN_IF_ERROR(file->flush());
  if (*module) GM_RETURN_IF_ERROR((*module)->commit());
  GM_RETURN_IF_ERROR(file->commit());
  if (*module) {
    logAt(LogLevel::Info, "wrote ", printable(operatorModuleOf(path).string()), "; import it before torch.export.load");
  }
  logAt(LogLevel::Debug, "wrote ", shown, " as ", nameOf(format), ": ", counted(file->position(), "byte"));
  return absl::OkStatus();
}

absl::StatusOr<std::string> saveToString(const Model& model, Format format, const SaveOptions& options) {
  GM_RETURN_IF_ERROR(formatToSave(model, "-", format).status());
  GM_RETURN_IF_ERROR(checkEdits(model));
  GM_RETURN_IF_ERROR(stageOperatorModule(model, format, std::nullopt).status());
  StringOutput out;
  GM_RETURN_IF_ERROR(encode(model, format, std::nullopt, options, out));
  return out.take();
}

}  // namespace graphmatch
