#pragma once

#include <vector>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// The types that a model states for its inputs and outputs. The passes work with those that inference finds instead,
/// whose symbols mean nothing to the model's users.
class InterfaceTypes {
 public:
  explicit InterfaceTypes(Model& model);

  /// Puts the stated types back. If the model `hasChanged`, an output takes the static sizes that were found for it.
  void restore(bool hasChanged);

 private:
  Model& model_;
  bool wasEdited_;
  std::vector<std::pair<Value*, const Type*>> inputs_;
  std::vector<const Type*> outputs_;
};

}  // namespace graphmatch
