#pragma once

#include <string_view>

namespace graphmatch {

/// Each fuzzer defines it. A fault ends the process.
void checkInput(std::string_view input);

/// Where an input is said to lie, so that it finds no files beside it.
inline constexpr const char* kNowhere = "/nonexistent/model";

}  // namespace graphmatch
