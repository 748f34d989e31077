#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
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
  uint32_t valueId;
  std::string_view name;
  const Type* type;
  std::string_view key;
  const Tensor* tensor;
  Json spec;
  Table table;  ///< Where its data is, if it has a key.
};

/// What tells one output of the main graph from another.
struct OutputRecord {
  explicit OutputRecord(const Term& output) {
    if (const Value* value = output.asValue()) {
      valueId = value->id();
    } else if (!output.is(Term::Kind::List)) {
      literal = output;
    } else if (output.listKind() == Term::ListKind::Unknown && !output.items().empty()) {
      literal = output.items()[0];
    } else {
      literal = Term::list({});
    }
  }

  bool operator==(const OutputRecord& other) const = default;

  std::optional<uint32_t> valueId;
  Term literal;  ///< For an argument of an unknown kind, its source. Any other list is recorded without its items.
};

/// Whether the caller gets this output of the main graph.
inline bool isUserOutput(const Argument& output) { return output.name.empty() || output.name == "loss_output"; }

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
  std::vector<OutputRecord> userOutputs;

  /// The ids of the values that preserved module signatures mention, by the names that they had.
  ViewMap<uint32_t> preserved;
};

}  // namespace graphmatch::pt2
