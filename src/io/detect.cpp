#include "io/detect.h"

#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "base/status.h"
#include "formats/onnx/onnx.h"
#include "formats/pt2/pt2.h"
#include "formats/tnn/tnn.h"

namespace graphmatch {
namespace {

using namespace std::string_view_literals;

/// A kind of file that is often handed over in place of a model.
struct Lookalike {
  size_t offset;
  std::string_view magic;
  std::string_view diagnosis;
};

constexpr std::string_view kWebPage = "a web page, not a model; download the file itself instead of its page";
constexpr std::string_view kCompressed = "a compressed file, not a model; unpack it first";

constexpr std::array kLookalikes = {
    Lookalike{0, "version https://git-lfs", "a Git LFS pointer, not the model itself; fetch it with 'git lfs pull'"},
    Lookalike{0, "<!DOCTYPE", kWebPage},
    Lookalike{0, "<!doctype", kWebPage},
    Lookalike{0, "<html", kWebPage},
    Lookalike{0, "\x1f\x8b", kCompressed},
    Lookalike{0, "\xfd\x37zXZ", kCompressed},
    Lookalike{0, "\x28\xb5\x2f\xfd", kCompressed},
    Lookalike{4, "1AY&SY", kCompressed},
    Lookalike{257, "ustar\0"sv, "a tar archive, not a model; unpack it first"},
    Lookalike{257, "ustar  \0"sv, "a tar archive, not a model; unpack it first"},
    Lookalike{0, "GGUF\x03", "a GGUF file, which holds weights but no graph; export the model as .pt2 or ONNX"},
    Lookalike{6, "\0\0{\""sv, "a safetensors file, which holds weights but no graph; export the model as .pt2 or ONNX"},
    Lookalike{3, "\0TFL3"sv, "a TensorFlow Lite model; convert it to ONNX first"},
    Lookalike{3, "\0ORTM"sv, "an ONNX Runtime .ort file; pass the .onnx that it was made from"},
    Lookalike{0, "\x89HDF", "an HDF5 file, such as Keras saves; convert the model to ONNX first"},
    Lookalike{0, "\x02\0\xbc\xfa"sv, "a .tnnmodel, which holds only weights; pass the .tnnproto beside it"},
    Lookalike{0, "\x04\0\xbc\xfa"sv, "a .tnnmodel, which holds only weights; pass the .tnnproto beside it"},
    Lookalike{0, "digraph ", "a Graphviz drawing, which cannot be read back; pass the model that it shows"},
    Lookalike{0, "{", "JSON, which is only written, for Model Explorer; pass the model itself"},
};

std::optional<std::string_view> diagnoseLookalike(std::string_view content) {
  for (const Lookalike& kind : kLookalikes) {
    if (content.substr(std::min(kind.offset, content.size())).starts_with(kind.magic)) return kind.diagnosis;
  }
  return std::nullopt;
}

/// Whether text is a graph beyond doubt. Any word is a TextGraph of one node, so those cannot be told from junk.
bool hasGraphHeader(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  return std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
    return trim(line).starts_with("graph") && line.find('(') != std::string_view::npos;
  });
}

absl::Status notAModel(std::string_view what, std::optional<Format> claimed) {
  constexpr std::string_view kAdvice = "; check the download, or export the model again";
  if (claimed == Format::Pt2) return invalid(what, ", not a .pt2 archive", kAdvice, " with torch.export.save");
  if (claimed == Format::Onnx) return invalid(what, ", not an ONNX model", kAdvice);
  if (claimed == Format::Tnn) return invalid(what, " without the header of a .tnnproto", kAdvice);
  return invalid(what, ", not a .pt2, ONNX, .tnnproto or text graph; check the path");
}

}  // namespace

absl::StatusOr<Format> detectFormat(std::string_view content, std::optional<Format> claimed) {
  if (content.empty() && claimed == Format::Text) return Format::Text;
  if (content.empty()) return notAModel("an empty file", claimed == Format::Tnn ? std::nullopt : claimed);
  const std::string start = decodeStart(content);
  if (const auto diagnosis = diagnoseLookalike(content)) return invalid("this is ", *diagnosis);
  if (pt2::recognises(content)) return Format::Pt2;
  if (tnn::recognises(content)) return Format::Tnn;
  if (!isText(start)) {
    if (onnx::recognises(content)) return Format::Onnx;
    return notAModel("binary data of an unknown kind", claimed);
  }
  const bool namedAsModel = claimed == Format::Pt2 || claimed == Format::Onnx || claimed == Format::Tnn;
  if (namedAsModel && !hasGraphHeader(start)) return notAModel("plain text", claimed);
  return Format::Text;
}

}  // namespace graphmatch
