#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "base/string_map.h"
#include "frameworks/onnx/file/messages.h"
#include "frameworks/onnx/file/wire.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch::onnx {

struct WriteContext;

/// The attributes of a function that its nodes refer to, with ONNX's code for the kind of each.
using References = std::map<std::string_view, int64_t>;

/// The Function message of one of `Model::functions`.
Rope encodeFunction(const Graph& function, WriteContext& context);

/// The functions that merged operators become. Equal bodies share one. Further bodies under the same name go in
/// the domains `DOMAIN.v2`, `DOMAIN.v3` and so on, because ONNX Runtime confuses the overloads of a function.
class MergedFunctions {
 public:
  struct Function {
    OperatorId id;
    References references;
    Rope message;
  };

  /// The function that `merged` calls, encoded on first sight.
  const Function& functionOf(const Node& merged, WriteContext& context);

  /// The names inside the functions called `name`, in any domain. ONNX Runtime inlines a function's names behind a
  /// prefix made of that name alone, so two of them would collide if one called the other from a nested graph.
  StringSet& namesInside(std::string_view name, const Model& model);

  /// Callees before their callers.
  std::deque<Function>& all() { return functions_; }

 private:
  OperatorId freeId(const Node& merged, const WriteContext& context);

  std::deque<Function> functions_;
  std::deque<std::string> domains_;
  StringMap<const Function*> byFingerprint_;
  StringMap<int64_t> countByName_;
  StringMap<const Graph*> definitions_;  // By operator: the model's functions, and the bodies that have got a name.
  std::map<std::string_view, StringSet> namesInside_;
};

}  // namespace graphmatch::onnx
