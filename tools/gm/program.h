#pragma once

namespace gm {

/// All of `gm`. It sets the process up for itself, and returns the exit status.
int runProgram(int argc, const char* const* argv);

}  // namespace gm
