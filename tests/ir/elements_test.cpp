#include "ir/elements.h"

#include <cmath>

#include "support/testing.h"

namespace graphmatch {
namespace {

TEST(Elements, EveryHalfPrecisionNumberSurvivesATrip) {
  for (const DType dtype : {DType::F16, DType::BF16}) {
    for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
      const double number = loadReal(dtype, reinterpret_cast<const char*>(&bits), 0);
      uint32_t again = 0;
      storeReal(dtype, reinterpret_cast<char*>(&again), 0, number);
      ASSERT_TRUE(std::isnan(number) || again == bits) << bits;
    }
  }
}

TEST(Elements, RoundsTiesToEven) {
  EXPECT_EQ(roundedTo(DType::F16, 2049), 2048);
  EXPECT_EQ(roundedTo(DType::F16, 2051), 2052);
  EXPECT_EQ(roundedTo(DType::BF16, 0.044715), 0.044677734375);
}

TEST(Elements, DecodesNarrowFormats) {
  EXPECT_EQ(loadReal(DType::F8E4M3FN, "\x7e", 0), 448);
  EXPECT_EQ(loadReal(DType::F8E5M2FNUZ, "\x7f", 0), 57344);
  EXPECT_EQ(loadReal(DType::F4E2M1, "\xf1", 1), -6);
  EXPECT_EQ(loadInteger(DType::I4, "\x9f", 1), -7);
}

}  // namespace
}  // namespace graphmatch
