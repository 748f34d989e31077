#pragma once

#include <memory>
#include <string_view>

#include "base/text.h"
#include "graphmatch/io/io.h"
#include "support/testing.h"

namespace graphmatch {

/// An archive that PyTorch wrote, from tests/fixtures/examples.
inline std::unique_ptr<Model> example(std::string_view name) {
  return must(loadModel(projectFile(cat("tests/fixtures/examples/", name, ".pt2"))));
}

}  // namespace graphmatch
