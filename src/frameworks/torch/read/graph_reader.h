#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "frameworks/torch/archive/envelope.h"
#include "frameworks/torch/read/argument_reader.h"
#include "frameworks/torch/read/origin_reader.h"

namespace graphmatch::pt2 {

/// What the readers of all graphs of one model share.
struct ReadState {
  ReadState(Model& target, Pt2Envelope& record)
      : model(target), envelope(record), types(target, record.expressions, unknowns), origins(target) {}

  Model& model;
  Pt2Envelope& envelope;
  UnknownFeatures unknowns;
  TypeReader types;
  OriginReader origins;
  std::vector<Json> bodies;  ///< The merged operators that no node has taken yet.
  ReadTotals totals;
};

/// Fills one graph from its JSON: first each input, then the nodes, then the outputs.
class GraphReader final : private ArgumentReader::Context {
 public:
  GraphReader(ReadState& state, Graph& graph, Json json, int depth = 0);

  /// The value that an item of `inputs` defines; nothing for a literal.
  std::optional<ValueSpec> describeInput(Json input);

  Value* addInput(const ValueSpec& spec, Role role, const Stored& stored = {});

  /// An empty `name` stands for the one that PyTorch makes up.
  Value* addLiteralInput(Json input, std::string_view name);

  void readNodes();

  /// `roles` names the first outputs, as `Graph::returnNode` describes.
  void readOutputs(std::span<const std::string> roles = {});

  Value* valueNamed(std::string_view name) const override;

 private:
  /// All that is known of a name.
  struct Slot {
    const ValueTable* table = nullptr;
    Json entry;
    Value* value = nullptr;
  };

  /// The parts of a node, kept between nodes for their capacity.
  struct NodeParts {
    std::vector<Argument> arguments;
    std::vector<ValueSpec> results;
    std::vector<Term> tree;
  };

  Graph& readNested(std::string_view name, Json json) override;
  void readNode(Json node);
  void readArguments(Json inputs);
  ResultForm readResults(Json node, std::string_view op);
  Term readResult(Json output);
  Term addResults(Element element, int depth, Json payload);
  Term addResult(const ValueSpec& spec);
  std::optional<ValueSpec> describe(Element element, Json payload);
  ValueSpec describeName(std::string_view name, Type::Kind kind);
  std::optional<std::string_view> restoreBody(std::optional<int64_t> position, Json target);
  void define(Value* value);
  void recordGraph();

  ReadState& state_;
  Graph& graph_;
  Json json_;
  int depth_;
  size_t inputCount_ = 0;
  ViewMap<Slot> slots_;
  ArgumentReader arguments_;
  NodeParts parts_;
  std::deque<Tensor> params_;
  Arena scratch_;
};

}  // namespace graphmatch::pt2
