#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/base/abi.h"
#include "graphmatch/ir/model.h"
#include "graphmatch/pattern/rule.h"
#include "graphmatch/rewrite/rewrite.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// A transformation of a model. It belongs to no model, and may run any number of times.
class Pass {
 public:
  explicit Pass(std::string name) : name_(std::move(name)) {}
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  virtual ~Pass() = default;

  /// What messages call it.
  const std::string& name() const { return name_; }

  /// Returns whether it changed `model`. After an error the model is valid, but may have some of the changes.
  virtual absl::StatusOr<bool> run(Model& model) = 0;

 private:
  std::string name_;
};

/// A pass that calls `run`.
std::shared_ptr<Pass> functionPass(std::string name, std::function<absl::StatusOr<bool>(Model&)> run);

/// `applyRules` as a pass. `onReport` gets the report of each run that succeeds.
std::shared_ptr<Pass> rulePass(std::string name, std::vector<Rule> rules, RewriteOptions options = {},
                               std::function<void(const RewriteReport&)> onReport = {});

/// `Graph::rewrite` as a pass: one sweep of the main graph and of each function.
std::shared_ptr<Pass> generatorPass(std::string name, std::shared_ptr<const Graph> pattern, Graph::Generator generator);

}  // namespace graphmatch
#pragma GCC visibility pop
