#include "frameworks/torch/archive/tensor_literal.h"

#include "frameworks/torch/archive/failure.h"

namespace graphmatch::pt2 {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

}  // namespace

std::string tensorLiteral(const Tensor& tensor) {
  std::string text = cat(R"({"dtype": ")", nameOf(tensor.dtype), R"(", "sizes": [)", join(tensor.dims, ", "), ']');
  if (!tensor.storage) return text + '}';
  text += R"(, "hex": ")";
  const Bytes bytes = orFail(tensor.packedBytes());
  for (const char byte : bytes.view()) append(text, kHexDigits[byte >> 4 & 15], kHexDigits[byte & 15]);
  return text + "\"}";
}

Tensor readTensorLiteral(Json literal) {
  Tensor tensor{.dtype = dtypeNamed(literal.required("dtype").text()).value_or(DType::Unknown)};
  for (const Json size : literal.required("sizes").array()) tensor.dims.push_back(size.integer());
  if (literal["hex"]) {
    const std::string_view hex = literal["hex"].text();
    if (hex.find_first_not_of(kHexDigits) != std::string_view::npos) failCorrupt("a tensor's data is not hexadecimal");
    std::string bytes(hex.size() / 2, '\0');
    for (size_t i = 0; i < bytes.size(); ++i) {
      bytes[i] = static_cast<char>(kHexDigits.find(hex[2 * i]) << 4 | kHexDigits.find(hex[2 * i + 1]));
    }
    tensor.storage = Storage::of(Bytes(std::move(bytes)));
  }
  orFail(tensor.validate());
  return tensor;
}

}  // namespace graphmatch::pt2
