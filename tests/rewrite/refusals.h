#pragma once

#include <string>
#include <string_view>

#include "support/graphs.h"

namespace graphmatch {

/// The rules must leave the model alone, and say `why`.
inline void expectRefused(std::string_view model, std::string_view rules, const std::string& why) {
  EXPECT_EQ(rewritten(model, rules), bodyOf(modelOf(model)->graph()));
  EXPECT_THAT(explained(model, rules), testing::HasSubstr(why));
}

}  // namespace graphmatch
