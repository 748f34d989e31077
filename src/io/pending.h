#pragma once

#include "graphmatch/base/output.h"
#include "graphmatch/ir/model.h"

// Entry points of layers that do not exist yet; see cmake/pending.cpp.
namespace graphmatch {

absl::StatusOr<std::unique_ptr<Model>> readTextModel(std::string_view raw, std::string_view fileName);
void printModel(const Model& model, Output& out);
void propagateConstants(Model& model);

}  // namespace graphmatch
