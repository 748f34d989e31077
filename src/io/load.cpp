#include "base/log.h"
#include "base/status.h"
#include "formats/onnx/onnx.h"
#include "formats/pt2/pt2.h"
#include "formats/tnn/tnn.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/io/io.h"
#include "io/detect.h"
#include "ops/nesting.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

using Loaded = absl::StatusOr<std::unique_ptr<Model>>;

/// Puts `prefix` before an error's message.
Loaded prefixed(std::string_view prefix, Loaded model) {
  if (model.ok()) return model;
  return absl::Status(model.status().code(), cat(prefix, messageOf(model.status())));
}

std::string shownAs(const std::filesystem::path& path) { return path == "-" ? "<stdin>" : printable(path.string()); }

/// The format of a file of `size` bytes that starts with `content`, unless it is too large for that format.
absl::StatusOr<Format> admit(std::string_view content, uint64_t size, const std::filesystem::path& path) {
  const absl::StatusOr<Format> format = detectFormat(content, formatOfExtension(path));
  GM_RETURN_IF_ERROR(within(shownAs(path), format.status()));
  if ((*format == Format::Text || *format == Format::Tnn) && size > limits::kTextModelBytes) {
    return overLimit(shownAs(path), ": a model that is text has at most ", limits::kTextModelBytes >> 20, " MB");
  }
  return *format;
}

Loaded readAs(Format format, const Bytes& bytes, const std::filesystem::path& path, const std::string& shown,
              const LoadOptions& options) {
  if (format == Format::Pt2) return prefixed(shown + ": ", pt2::read(bytes, options.program));
  if (!options.program.empty()) {
    return invalid(shown, ": has no program ", quote(options.program), "; only a .pt2 can hold several");
  }
  if (format == Format::Onnx) return prefixed(shown + ": ", onnx::read(bytes, path.parent_path()));
  if (format == Format::Tnn) return prefixed(shown + ":", tnn::read(bytes));
  return readTextModel(bytes.view(), shown);
}

}  // namespace

Loaded loadModel(const std::filesystem::path& path, const LoadOptions& options) {
  const auto screen = [&](std::string_view start, uint64_t size) { return admit(start, size, path).status(); };
  GM_ASSIGN_OR_RETURN(const Bytes bytes, Bytes::fromFile(path, screen));
  return loadModel(bytes, path, options);
}

Loaded loadModel(const Bytes& bytes, const std::filesystem::path& path, const LoadOptions& options) {
  const std::string shown = shownAs(path);
  GM_ASSIGN_OR_RETURN(const Format format, admit(bytes.view(), bytes.size(), path));
  GM_ASSIGN_OR_RETURN(std::unique_ptr<Model> model, readAs(format, bytes, path, shown, options));
  model->info().fileName = path == "-" ? "stdin" : path.filename().string();
  propagateConstants(*model);
  model->markUnedited();
  logAt(LogLevel::Debug, "read ", shown, " as ", nameOf(format), ": ", counted(model->graph().size(), "node"));
  return model;
}

}  // namespace graphmatch
