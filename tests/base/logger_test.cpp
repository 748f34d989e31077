#include "base/log.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

TEST(Logger, PassesEnabledLevelsToTheSink) {
  const CapturedLog log;
  logAt(LogLevel::Debug, "hidden");
  warn("shown ", 1);
  EXPECT_TRUE(Logger::instance().setVerboseLevel("D"));
  EXPECT_FALSE(Logger::instance().setVerboseLevel("loud"));
  logAt(LogLevel::Debug, "shown ", 2);
  EXPECT_EQ(log.text(), "shown 1\nshown 2\n");
}

}  // namespace
}  // namespace graphmatch
