#pragma once

#include <memory>
#include <string_view>

#include <absl/status/statusor.h>

#include "graphmatch/base/output.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {

/// Reads SSA text or a TextGraph as a model. An error starts with `fileName`, the line and the column.
absl::StatusOr<std::unique_ptr<Model>> readTextModel(std::string_view raw, std::string_view fileName);

/// Prints a model as SSA text that `readTextModel` reads back. Only small constants keep their content.
void printModel(const Model& model, Output& out);

}  // namespace graphmatch
