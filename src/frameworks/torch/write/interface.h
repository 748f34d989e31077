#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "frameworks/torch/archive/envelope.h"

namespace graphmatch::pt2 {

/// The inputs and outputs of the main graph, beside those that the file had.
class Interface {
 public:
  Interface(const Graph& graph, const Pt2Envelope& envelope);

  /// All inputs, in the order that PyTorch wants: tokens, parameters, buffers, constants, then the user's.
  const std::vector<Value*>& inputs() const { return inputs_; }

  /// The inputs that a caller passes.
  const std::vector<const Value*>& userInputs() const { return userInputs_; }

  /// The number of outputs that a caller gets.
  size_t userOutputCount() const { return userOutputCount_; }

  /// How `input` was read; null for a new one.
  const InputRecord* recordOf(const Value* input) const;

  /// The input that was read as `record`. It may have been erased since.
  const Value* inputOf(const InputRecord& record) const { return model_.valueWithId(record.valueId); }

  /// Whether a caller passes other inputs than to the file's program.
  bool inputsChanged() const { return inputsChanged_; }

  /// Whether one of the file's inputs has another dtype or shape.
  bool inputTypesChanged() const { return inputTypesChanged_; }

  /// Whether those types changed, if at all, only in sizes that were symbolic.
  bool inputTypesOnlyNarrowed() const { return inputTypesOnlyNarrowed_; }

  /// Whether a caller gets other outputs.
  bool outputsChanged() const { return outputsChanged_; }

  /// Whether this is another program than the file's, as after cutting a part out.
  bool changed() const { return inputsChanged_ || outputsChanged_; }

 private:
  void orderInputs();
  void compareInputs(const Pt2Envelope& envelope);
  void compareOutputs(const Graph& graph, const Pt2Envelope& envelope);

  const Model& model_;
  absl::flat_hash_map<const Value*, const InputRecord*> records_;
  std::vector<Value*> inputs_;
  std::vector<const Value*> userInputs_;
  size_t userOutputCount_ = 0;
  bool inputsChanged_ = false;
  bool inputTypesChanged_ = false;
  bool inputTypesOnlyNarrowed_ = true;
  bool outputsChanged_ = false;
};

}  // namespace graphmatch::pt2
