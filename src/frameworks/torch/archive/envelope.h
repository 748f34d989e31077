#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/string_map.h"
#include "frameworks/torch/archive/archive.h"
#include "frameworks/torch/archive/schema.h"
#include "frameworks/torch/archive/tensor_table.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::pt2 {

/// What the file says of one graph, beyond its nodes.
struct GraphRecord {
  Json json;

  /// The entries of its value tables that describe no value.
  std::vector<std::pair<const ValueTable*, Json>> unclaimed;
};

/// An input of the main graph, as it was read.
struct InputRecord {
  const Value* value;
  std::string_view name;
  const Type* type;
  Stored stored;
  Json spec;
  Table table;  ///< Where its data is, if it has a key.
};

/// A .pt2 as it was read. The model's sources point into its documents.
struct Pt2Envelope final : Envelope {
  Pt2Envelope(const Bytes& file, std::string_view program) : archive(file, program) {}

  Json program() const { return document->root(); }
  Json graphModule() const { return program().required("graph_module"); }
  const TensorTable& table(Table which) const { return tables[static_cast<size_t>(which)]; }

  /// What the file says of `graph`, or of the one that it was copied from; null for a new graph.
  const GraphRecord* recordOf(const Graph& graph) const {
    if (!graph.owner()) return &main;
    const auto found = nested.find(graph.source().data());
    return found == nested.end() ? nullptr : &found->second;
  }

  Archive archive;
  std::unique_ptr<JsonDocument> document;
  std::unique_ptr<JsonDocument> bodies;  ///< Null without merged operators.
  std::array<TensorTable, 2> tables;
  Spelling spelling;
  const Scope* rootScope = nullptr;  ///< The outermost module; null if no node names one.

  /// The JSON string that spells each symbolic size, by its infix text.
  StringMap<std::string_view> expressions;

  GraphRecord main;
  absl::flat_hash_map<const char*, GraphRecord> nested;  ///< By the start of `Graph::source`.

  std::vector<InputRecord> inputs;
  std::vector<Argument> outputs;

  /// The values of the main graph that preserved module signatures mention, by the names that they had.
  ViewMap<const Value*> preserved;
};

}  // namespace graphmatch::pt2
