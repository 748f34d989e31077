#include "ir/elements.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace graphmatch {
namespace {

static_assert(std::endian::native == std::endian::little, "tensor data is read in place");

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// A binary floating-point format narrower than float.
struct SmallFloat {
  enum class Specials { Ieee, NanIsAllOnes, NanIsNegativeZero, None };
  int exponentBits;
  int mantissaBits;
  int bias;
  Specials specials;
};

SmallFloat formatOf(DType dtype) {
  using Specials = SmallFloat::Specials;
  switch (dtype) {
    case DType::F4E2M1: return {2, 1, 1, Specials::None};
    case DType::F8E4M3FN: return {4, 3, 7, Specials::NanIsAllOnes};
    case DType::F8E4M3FNUZ: return {4, 3, 8, Specials::NanIsNegativeZero};
    case DType::F8E5M2: return {5, 2, 15, Specials::Ieee};
    case DType::F8E5M2FNUZ: return {5, 2, 16, Specials::NanIsNegativeZero};
    case DType::BF16: return {8, 7, 127, Specials::Ieee};
    default: return {5, 10, 15, Specials::Ieee};
  }
}

double decodeSmallFloat(const SmallFloat& format, uint64_t bits) {
  const uint64_t signBit = uint64_t{1} << (format.exponentBits + format.mantissaBits);
  const uint64_t leadingOne = uint64_t{1} << format.mantissaBits;
  const uint64_t mantissa = bits & (leadingOne - 1);
  const auto exponent = static_cast<int>((bits & (signBit - 1)) >> format.mantissaBits);
  const double sign = (bits & signBit) != 0 ? -1 : 1;
  if (format.specials == SmallFloat::Specials::Ieee && exponent == (1 << format.exponentBits) - 1) {
    return mantissa == 0 ? sign * kInfinity : kNan;
  }
  if (format.specials == SmallFloat::Specials::NanIsAllOnes && (bits & (signBit - 1)) == signBit - 1) return kNan;
  if (format.specials == SmallFloat::Specials::NanIsNegativeZero && bits == signBit) return kNan;
  const auto significand = static_cast<double>(exponent == 0 ? mantissa : leadingOne | mantissa);
  return sign * std::ldexp(significand, std::max(exponent, 1) - format.bias - format.mantissaBits);
}

/// For the 16-bit IEEE-style formats. A significand that rounds up carries into the exponent by itself.
uint64_t encodeSmallFloat(const SmallFloat& format, double number) {
  const uint64_t sign = std::signbit(number) ? 0x8000 : 0;
  const uint64_t infinity = ((uint64_t{1} << format.exponentBits) - 1) << format.mantissaBits;
  if (std::isnan(number)) return infinity | uint64_t{1} << (format.mantissaBits - 1);
  if (std::isinf(number)) return sign | infinity;
  if (number == 0) return sign;
  const int exponent = std::max(std::ilogb(number), 1 - format.bias);
  const double significand = std::nearbyint(std::ldexp(std::abs(number), format.mantissaBits - exponent));
  const uint64_t bits =
      (static_cast<uint64_t>(exponent + format.bias - 1) << format.mantissaBits) + static_cast<uint64_t>(significand);
  return sign | std::min(bits, infinity);
}

bool isSigned(DType dtype) { return nameOf(dtype).starts_with('i'); }

uint64_t loadBits(int width, const char* data, int64_t index) {
  if (width < 8) return static_cast<uint8_t>(data[index * width / 8]) >> (index * width % 8) & ((1U << width) - 1);
  uint64_t bits = 0;
  std::memcpy(&bits, data + index * (width / 8), static_cast<size_t>(width / 8));
  return bits;
}

void storeBits(int width, char* data, int64_t index, uint64_t bits) {
  std::memcpy(data + index * (width / 8), &bits, static_cast<size_t>(width / 8));
}

uint64_t encodeFloating(DType dtype, double number) {
  if (dtype == DType::F64) return std::bit_cast<uint64_t>(number);
  if (dtype == DType::F32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  return encodeSmallFloat(formatOf(dtype), number);
}

}  // namespace

int64_t loadInteger(DType dtype, const char* data, int64_t index) {
  const uint64_t bits = loadBits(bitsOf(dtype), data, index);
  if (dtype == DType::Bool) return bits != 0 ? 1 : 0;
  const int unused = 64 - bitsOf(dtype);
  return isSigned(dtype) ? static_cast<int64_t>(bits << unused) >> unused : static_cast<int64_t>(bits);
}

double loadReal(DType dtype, const char* data, int64_t index) {
  if (dtype == DType::F32) return std::bit_cast<float>(static_cast<uint32_t>(loadBits(32, data, index)));
  const uint64_t bits = loadBits(bitsOf(dtype), data, index);
  if (dtype == DType::F64) return std::bit_cast<double>(bits);
  if (dtype == DType::F8E8M0) return bits == 0xFF ? kNan : std::ldexp(1.0, static_cast<int>(bits) - 127);
  if (isFloating(dtype)) return decodeSmallFloat(formatOf(dtype), bits);
  return dtype == DType::U64 ? static_cast<double>(bits) : static_cast<double>(loadInteger(dtype, data, index));
}

DType componentOf(DType dtype) {
  switch (dtype) {
    case DType::C32: return DType::F16;
    case DType::C64: return DType::F32;
    case DType::C128: return DType::F64;
    default: return dtype;
  }
}

bool isStorable(DType dtype) {
  return dtype == DType::Bool || (isInteger(dtype) && bitsOf(dtype) >= 8) || (isFloating(dtype) && bitsOf(dtype) >= 16);
}

bool storeReal(DType dtype, char* data, int64_t index, double number) {
  if (dtype == DType::Bool) return storeInteger(dtype, data, index, number != 0 ? 1 : 0);
  if (isInteger(dtype))
    return std::abs(number) < 0x1p63 && storeInteger(dtype, data, index, static_cast<int64_t>(number));
  storeBits(bitsOf(dtype), data, index, encodeFloating(dtype, number));
  return !std::isfinite(number) || std::isfinite(loadReal(dtype, data, index));
}

bool storeInteger(DType dtype, char* data, int64_t index, int64_t number) {
  if (isFloating(dtype)) return storeReal(dtype, data, index, static_cast<double>(number));
  storeBits(bitsOf(dtype), data, index, static_cast<uint64_t>(number));
  return loadInteger(dtype, data, index) == number && (number >= 0 || isSigned(dtype));
}

double roundedTo(DType dtype, double number) {
  if (!isFloating(dtype) || !isStorable(dtype)) return number;
  std::array<char, sizeof(double)> element{};
  storeReal(dtype, element.data(), 0, number);
  return loadReal(dtype, element.data(), 0);
}

}  // namespace graphmatch
