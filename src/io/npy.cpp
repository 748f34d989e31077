#include "io/npy.h"

#include <algorithm>
#include <array>

#include "base/failure.h"
#include "compute/rounding.h"
#include "compute/tensors.h"
#include "graphmatch/base/limits.h"
#include "ir/contents.h"
#include "ir/elements.h"

namespace graphmatch::npy {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kVersionSize = 2;
constexpr size_t kHeaderAlignment = 64;

struct TypeCode {
  std::string_view code;  ///< Without its byte order.
  DType dtype;
};

constexpr std::array<TypeCode, 14> kTypeCodes = {{{"b1", DType::Bool},
                                                  {"i1", DType::I8},
                                                  {"i2", DType::I16},
                                                  {"i4", DType::I32},
                                                  {"i8", DType::I64},
                                                  {"u1", DType::U8},
                                                  {"u2", DType::U16},
                                                  {"u4", DType::U32},
                                                  {"u8", DType::U64},
                                                  {"f2", DType::F16},
                                                  {"f4", DType::F32},
                                                  {"f8", DType::F64},
                                                  {"c8", DType::C64},
                                                  {"c16", DType::C128}}};

std::string_view codeOf(DType dtype) {
  const auto* found =
      std::find_if(kTypeCodes.begin(), kTypeCodes.end(), [&](const TypeCode& row) { return row.dtype == dtype; });
  return found == kTypeCodes.end() ? std::string_view() : found->code;
}

[[noreturn]] void failTruncated() { fail("the array is truncated or corrupt; save it again"); }

/// The text after `key` in the header, which is a Python dict.
std::string_view afterKey(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) failTruncated();
  return trim(header.substr(colon + 1));
}

/// What lies between the first character of `text` and `closing`.
std::string_view enclosedIn(std::string_view text, char closing) {
  const size_t end = text.find(closing, 1);
  if (end == std::string_view::npos) failTruncated();
  return text.substr(1, end - 1);
}

std::vector<int64_t> dimsIn(std::string_view header) {
  std::vector<int64_t> dims;
  for (std::string_view item : split(enclosedIn(afterKey(header, "shape"), ')'), ',')) {
    item = trim(item);
    if (item.ends_with('L')) item.remove_suffix(1);  // As Python 2 wrote it.
    const std::optional<int64_t> size = parseInt(item);
    if (!size && !item.empty()) failTruncated();
    if (size) dims.push_back(*size);
  }
  return dims;
}

Bytes withBytesReversed(std::string_view data, size_t width) {
  std::string swapped(data);
  for (size_t at = 0; at + width <= swapped.size(); at += width) std::reverse(&swapped[at], &swapped[at + width]);
  return Bytes(std::move(swapped));
}

}  // namespace

bool recognises(std::string_view content) { return content.starts_with(kMagic); }

Tensor read(const Bytes& file) {
  if (!recognises(file.view())) fail("this is not a .npy file; write one with numpy.save");
  const size_t lengthAt = kMagic.size() + kVersionSize;
  if (file.size() < lengthAt + sizeof(uint32_t)) failTruncated();
  const DType lengthType = file.view()[kMagic.size()] == 1 ? DType::U16 : DType::U32;
  const size_t headerAt = lengthAt + bitsOf(lengthType) / 8;
  const auto length = static_cast<size_t>(loadInteger(lengthType, file.data() + lengthAt, 0));
  const std::string_view header = file.view().substr(headerAt, length);
  const std::string_view description = afterKey(header, "descr");
  if (description.empty() || description[0] == '[') fail("the array has fields; save one of plain numbers");
  const std::string_view type = enclosedIn(description, description[0]);
  const auto* row = std::find_if(kTypeCodes.begin(), kTypeCodes.end(),
                                 [&](const TypeCode& known) { return !type.empty() && known.code == type.substr(1); });
  if (row == kTypeCodes.end()) fail("the array has the dtype ", quote(type), "; save one of bools, integers or floats");

  Tensor tensor{.dtype = row->dtype, .dims = dimsIn(header)};
  orFail(tensor.validate());
  const Bytes data = file.slice(headerAt + length, tensor.byteSize());
  if (header.size() < length || data.size() < tensor.byteSize()) failTruncated();
  tensor.storage =
      Storage::of(type[0] == '>' ? withBytesReversed(data.view(), bitsOf(componentOf(tensor.dtype)) / 8) : data);
  if (afterKey(header, "fortran_order").starts_with("True")) {
    tensor.strides = compute::rowMajorStrides({tensor.dims.rbegin(), tensor.dims.rend()});
    std::reverse(tensor.strides.begin(), tensor.strides.end());
  }
  return tensor;
}

DType storedDtypeOf(DType dtype) {
  if (!codeOf(dtype).empty()) return dtype;
  if (isFloating(dtype)) return DType::F32;
  if (!isInteger(dtype)) fail("NumPy has no array of ", nameOf(dtype));
  return compute::lowestOf(dtype) < 0 ? DType::I8 : DType::U8;
}

void write(const Tensor& tensor, Output& out) {
  if (isExpanded(tensor) && tensor.byteSize() > limits::kInflatedBytes) {
    failWith(overLimit("a tensor of ", tensor.type().toString(),
                       " repeats its elements, and would expand to more than ", limits::kInflatedBytes >> 20, " MB"));
  }
  const DType dtype = storedDtypeOf(tensor.dtype);
  const Bytes data =
      dtype == tensor.dtype ? orFail(tensor.packedBytes()) : Bytes(bytesOf(castTo(compute::arrayOf(tensor), dtype)));
  std::string header =
      cat("{'descr': '", bitsOf(dtype) == 8 ? '|' : '<', codeOf(dtype), "', 'fortran_order': False, 'shape': (",
          join(tensor.dims, ", "), tensor.dims.size() == 1 ? "," : "", "), }");
  const size_t before = kMagic.size() + kVersionSize + sizeof(uint16_t);
  header.append(kHeaderAlignment - 1 - (before + header.size()) % kHeaderAlignment, ' ');
  header += '\n';
  out.write(cat(kMagic, '\1', '\0', static_cast<char>(header.size()), static_cast<char>(header.size() >> 8), header));
  out.stream(data);
}

}  // namespace graphmatch::npy
