#include <array>

#include <absl/strings/ascii.h>

#include "base/status.h"
#include "graphmatch/io/io.h"
#include "io/detect.h"

namespace graphmatch {
namespace {

struct FormatName {
  std::string_view name;
  Format format;
};

constexpr std::array kFormatNames = {
    FormatName{"json", Format::Explorer}, FormatName{"txt", Format::Text},  FormatName{"text", Format::Text},
    FormatName{"dot", Format::Dot},       FormatName{"gv", Format::Dot},    FormatName{"tnnproto", Format::Tnn},
    FormatName{"pt2", Format::Pt2},       FormatName{"onnx", Format::Onnx},
};

/// In lower case and without the dot.
std::string extensionOf(const std::filesystem::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  return extension.empty() ? extension : extension.substr(1);
}

std::string suggestFormat(std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(kFormatNames.size());
  for (const FormatName& known : kFormatNames) names.push_back(known.name);
  return didYouMean(name, names);
}

std::optional<Format> findFormat(std::string_view name) {
  for (const FormatName& known : kFormatNames) {
    if (known.name == name) return known.format;
  }
  return std::nullopt;
}

bool isBinary(Format format) { return format == Format::Pt2 || format == Format::Onnx; }

std::string extensionsFor(const Model& model) {
  const Format own = model.info().format;
  return cat(isBinary(own) ? cat('.', nameOf(own), ", ") : "", ".json, .txt, .dot or .tnnproto");
}

}  // namespace

std::optional<Format> formatOfExtension(const std::filesystem::path& path) { return findFormat(extensionOf(path)); }

absl::StatusOr<Format> formatNamed(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  if (const std::optional<Format> format = findFormat(lower)) return *format;
  return invalid("unknown format ", quote(name), ": expected json, txt, dot, tnnproto, pt2 or onnx",
                 suggestFormat(lower));
}

absl::StatusOr<Format> formatToSave(const Model& model, const std::filesystem::path& path,
                                    std::optional<Format> wanted) {
  const Format own = model.info().format;
  const std::string where = path == "-" ? "" : printable(path.string()) + ": ";
  const std::string extension = extensionOf(path);
  if (!wanted) wanted = findFormat(extension);
  if (!wanted) {
    if (extension.empty() || extension == extensionOf(model.info().fileName)) return own;
    return invalid(where, "cannot tell the format from ", quote("." + extension),
                   "; name the format with --to, or use ", extensionsFor(model), suggestFormat(extension));
  }
  if (isBinary(*wanted) && *wanted != own) {
    return absl::UnimplementedError(cat(where, "cannot write ", nameOf(own), " as ", nameOf(*wanted),
                                        ": translating operators between frameworks is out of scope; use ",
                                        extensionsFor(model)));
  }
  return *wanted;
}

}  // namespace graphmatch
