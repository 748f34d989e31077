#pragma once

#include <span>

#include "codecs/json/object_editor.h"
#include "frameworks/torch/write/argument_writer.h"
#include "frameworks/torch/write/graph_names.h"
#include "frameworks/torch/write/write_plan.h"

namespace graphmatch::pt2 {

/// Writes one graph. What did not change is copied from the file.
class GraphWriter final : public ArgumentWriter::Context {
 public:
  GraphWriter(WritePlan& plan, JsonWriter& json, const Graph& graph);

  void write(std::span<Value* const> inputs);

  /// Writes an item of the graph's `inputs`, or of its `outputs`.
  void writeInput(const Value& input);
  void writeOutput(const Term& output);

  std::string_view nameOf(const Value* value) const override { return names_.of(value); }

 private:
  void writeNested(const Graph& graph) override;
  void writeTables(JsonObjectEditor& graph, std::span<Value* const> inputs);
  void writeTableEntry(const Value& value);

  WritePlan& plan_;
  JsonWriter& json_;
  const Graph& graph_;
  const GraphRecord* record_;
  const Spelling& spelling_;
  GraphNames names_;
  ArgumentWriter arguments_;
  ViewMap<Json> unknownInputs_;  // Those of a kind that only a newer PyTorch knows.
};

}  // namespace graphmatch::pt2
