#pragma once

#include <vector>

#include "frameworks/torch/archive/envelope.h"
#include "frameworks/torch/write/interface.h"
#include "frameworks/torch/write/merged_operators.h"
#include "frameworks/torch/write/symbol_repair.h"
#include "frameworks/torch/write/type_writer.h"
#include "frameworks/torch/write/weight_plan.h"

namespace graphmatch::pt2 {

/// What is decided about a model before any of it is written.
struct WritePlan {
  WritePlan(const Model& source, const Pt2Envelope& record, bool reencodeAll)
      : model(source),
        envelope(record),
        forceReencode(reencodeAll),
        interface(source.graph(), record),
        weights(record, interface),
        merged(source),
        symbols(source, interface, !merged.definitions().empty()),
        types(record) {}

  const Model& model;
  const Pt2Envelope& envelope;
  bool forceReencode;
  Interface interface;
  WeightPlan weights;
  MergedOperators merged;
  SymbolRepair symbols;
  TypeWriter types;

  /// The merged operators that were written so far. Their bodies go into a file of their own, in this order.
  std::vector<const Node*> mergedCalls;
};

}  // namespace graphmatch::pt2
