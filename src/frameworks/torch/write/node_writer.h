#pragma once

#include "codecs/json/writer.h"
#include "frameworks/torch/write/argument_writer.h"
#include "frameworks/torch/write/exact_call.h"
#include "frameworks/torch/write/graph_names.h"
#include "frameworks/torch/write/write_plan.h"

namespace graphmatch::pt2 {

/// Writes the nodes of one graph. A node that did not change is copied from the file.
class NodeWriter {
 public:
  NodeWriter(WritePlan& plan, JsonWriter& json, const GraphNames& names, ArgumentWriter& arguments)
      : plan_(plan), json_(json), spelling_(plan.envelope.spelling), names_(names), arguments_(arguments) {}

  /// A merged operator is also added to `WritePlan::mergedCalls`.
  void write(const Node& node);

 private:
  void writeArguments(const ExactCall& call, Json source);
  void writeResults(const Node& node, const ExactCall& call, Json source);
  void writeUnknownResults(const Node& node, Json source);
  void writeResultTree(const Node& node, const Term& tree);

  WritePlan& plan_;
  JsonWriter& json_;
  const Spelling& spelling_;
  const GraphNames& names_;
  ArgumentWriter& arguments_;
};

}  // namespace graphmatch::pt2
