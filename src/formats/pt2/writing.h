#pragma once

#include <vector>

#include "formats/pt2/envelope.h"
#include "formats/pt2/interface.h"
#include "formats/pt2/merged_operators.h"
#include "formats/pt2/symbol_repair.h"
#include "formats/pt2/type_writer.h"
#include "formats/pt2/weight_plan.h"

namespace graphmatch::pt2 {

/// What is decided about a model before any of it is written.
struct Writing {
  Writing(const Model& source, const Pt2Envelope& record, bool reencodeAll)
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
