#pragma once

#include <vector>

#include <absl/container/node_hash_map.h>

#include "base/string_map.h"
#include "frameworks/torch/write/interface.h"

namespace graphmatch::pt2 {

/// PyTorch loads a symbolic size only if each of its symbols is by itself the size of some value. Cutting a part out
/// of a model, or merging one, can hide that value: an expression such as `u0 + u1` then becomes a new symbol.
class SymbolRepair {
 public:
  SymbolRepair(const Model& model, const Interface& interface, bool hasMergedOperators);

  /// The type to write for `value`, if it is not its own; otherwise null.
  const Type* repaired(const Value* value) const;

  /// The ranges to write.
  const std::vector<SymbolRange>& ranges() const { return ranges_; }

 private:
  void survey(const Value& value, bool isUserInput);
  bool mentionsHidden(const Dim& dim) const;
  void repair(const Value& value);
  void replace(Dim& dim, Type::Kind kind);

  bool inputsAreOriginal_;
  StringSet defined_;
  StringSet mentioned_;
  StringMap<std::string> replacements_;
  int64_t nextNumber_ = 0;
  absl::node_hash_map<const Value*, Type> repaired_;
  std::vector<SymbolRange> ranges_;
};

}  // namespace graphmatch::pt2
