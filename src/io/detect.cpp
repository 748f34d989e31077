#include "io/detect.h"

#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "base/status.h"
#include "io/format.h"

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

absl::Status notAModel(std::string_view content, const Codec* claimed) {
  std::string_view what = isText(decodeStart(content)) ? "plain text" : "binary data of an unknown kind";
  if (content.empty()) what = "an empty file";
  if (claimed && !claimed->mismatch(content).empty()) return invalid(what, claimed->mismatch(content));
  std::vector<std::string> titles;
  for (const Codec* codec : readingCodecs()) titles.emplace_back(codec->traits().title);
  return invalid(what, ", not a ", listAlternatives(titles), "; check the path");
}

}  // namespace

absl::StatusOr<const Codec*> detectCodec(std::string_view content, const Codec* claimed) {
  if (const auto diagnosis = diagnoseLookalike(content)) return invalid("this is ", *diagnosis);
  const Codec* surest = nullptr;
  Confidence highest = Confidence::None;
  for (const Codec* codec : readingCodecs()) {
    const Confidence confidence = codec->recognise(content);
    if (confidence == Confidence::Certain) return codec;
    if (confidence <= highest) continue;
    surest = codec;
    highest = confidence;
  }
  if (highest == Confidence::None) return notAModel(content, claimed);
  if (highest == Confidence::Likely || surest == claimed) return surest;
  // A guess is not good enough for a file that is empty, or that is named as another kind of model.
  const bool namedAsModel = claimed && claimed->traits().scope != Codec::Scope::ViewOnly;
  if (content.empty() || namedAsModel) return notAModel(content, claimed);
  return surest;
}

}  // namespace graphmatch
