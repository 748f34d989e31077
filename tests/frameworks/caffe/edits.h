#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "graphmatch/rules/builtin.h"
#include "graphmatch/subgraph/region.h"
#include "support/graphs.h"

namespace graphmatch::caffe {

/// `model` after a rule that must apply.
inline std::unique_ptr<Model> swapped(std::unique_ptr<Model> model, std::string_view old,
                                      std::string_view replacement) {
  EXPECT_GT(applyVerified(*model, ruleOf(old, replacement)).rules.at(0).applied, 0);
  return model;
}

inline std::unique_ptr<Model> folded(std::unique_ptr<Model> model) {
  applyVerified(*model, must(builtinRules("fold_batch_norm")));
  return model;
}

inline absl::Status mergeLayers(Model& model, const std::string& start, const std::string& end) {
  const RegionFinder find = [&](const Model& in) { return findRegions(in, {{start}, {end}}); };
  return mergePass("merge", find, "Block")->run(model).status();
}

}  // namespace graphmatch::caffe
