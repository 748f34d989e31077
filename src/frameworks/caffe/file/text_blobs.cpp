#include "frameworks/caffe/file/text_blobs.h"

#include <algorithm>
#include <array>

#include "base/failure.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/caffe/dialect/schema.h"
#include "frameworks/caffe/file/net_text.h"
#include "ir/elements.h"

namespace graphmatch::caffe {
namespace {

StoredBlob readTextBlob(const prototext::Field& message) {
  constexpr std::array<std::string_view, 4> kLegacySizes = {"num", "channels", "height", "width"};
  std::vector<int64_t> dims;
  std::vector<int64_t> legacyDims;
  std::vector<double> floats;
  std::vector<double> doubles;
  for (const prototext::Field& field : message.fields()) {
    if (field.name == "shape") dims = dimsOfShape(field);
    if (field.name == "data") floats.push_back(roundedTo(DType::F32, field.real()));
    if (field.name == "double_data") doubles.push_back(roundedTo(DType::F32, field.real()));
    const auto* axis = std::ranges::find(kLegacySizes, field.name);
    if (axis == kLegacySizes.end()) continue;
    legacyDims.resize(kLegacySizes.size());
    legacyDims[axis - kLegacySizes.begin()] = field.integer();
  }
  const bool isLegacy = !legacyDims.empty();
  const absl::StatusOr<Tensor> tensor =
      Tensor::fromDoubles(DType::F32, isLegacy ? legacyDims : dims, doubles.empty() ? floats : doubles);
  if (!tensor.ok()) message.fail(messageOf(tensor.status()));
  return {*tensor, isLegacy};
}

}  // namespace

std::vector<StoredBlob> readTextBlobs(const prototext::Fields& layer) {
  std::vector<StoredBlob> blobs;
  for (const prototext::Field& message : layer.findAll("blobs")) blobs.push_back(readTextBlob(message));
  return blobs;
}

std::string spellShape(const std::vector<int64_t>& dims) {
  return cat('{', join(dims, "", [](int64_t size) { return cat(" dim: ", size); }), " }");
}

std::string spellTextBlob(const Tensor& tensor) {
  const auto spellNumber = [](double number) { return prototext::spellFloat(static_cast<float>(number)); };
  return cat("{ shape ", spellShape(tensor.dims), " data: [", join(orFail(tensor.toDoubles()), ", ", spellNumber),
             "] }");
}

std::vector<std::string> sharedNamesIn(const prototext::Fields& layer) {
  std::vector<std::string> names;
  for (const prototext::Field& param : layer.findAll("param")) {
    // In a V1 file, the field is the name itself.
    const std::optional<prototext::Field> name =
        param.kind == prototext::Field::Kind::String ? param : param.fields().find("name");
    names.push_back(name ? name->text() : "");
  }
  return names;
}

std::optional<bool> biasTermIn(const prototext::Fields& layer, std::string_view type) {
  const std::optional<prototext::Field> params = layer.find(messageOfLayer(type));
  const std::optional<prototext::Field> term = params ? params->fields().find("bias_term") : std::nullopt;
  return term ? std::optional(term->flag()) : std::nullopt;
}

}  // namespace graphmatch::caffe
