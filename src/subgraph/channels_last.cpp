#include "subgraph/channels_last.h"

#include <algorithm>
#include <array>

#include "base/status.h"
#include "subgraph/border.h"

namespace graphmatch {
namespace {

using Permutation = std::array<int64_t, 4>;
constexpr Permutation kToChannelsLast = {0, 2, 3, 1};
constexpr Permutation kToChannelsFirst = {0, 3, 1, 2};

std::optional<size_t> rankOf(const Value& value, const Type& type) {
  if (type.shape) return type.shape->size();
  if (type.kind != Type::Kind::Tensor && type.kind != Type::Kind::Unknown) return 0;
  return semanticsOf(value.producer()->graph()).impliedRank(value);
}

Type permuted(Type type, const Permutation& axes) {
  const auto permute = [&](const Shape& dims) {
    return Shape{dims[axes[0]], dims[axes[1]], dims[axes[2]], dims[axes[3]]};
  };
  if (!type.shape) return type;
  if (type.strides && type.strides->size() == axes.size()) type.strides = permute(*type.strides);
  type.shape = permute(*type.shape);
  return type;
}

/// Inserts the dialect's transpose of `value` before `position`, with the origin of `neighbour`.
Value* transpose(Value* value, const Permutation& axes, std::string_view name, const Node& neighbour, Node* position,
                 std::string_view rule) {
  Graph& graph = neighbour.graph();
  std::array<Term, 4> items;
  std::transform(axes.begin(), axes.end(), items.begin(), Term::integer);
  const CallForm call = semanticsOf(graph).transposeOf(value, Term::list(items)).value();
  const ValueSpec result{name, graph.model().intern(permuted(value->type(), axes))};
  Node* node = graph.draft({.op = call.op,
                            .arguments = call.arguments,
                            .results = {&result, 1},
                            .origin = &neighbour.origin(),
                            .rule = rule});
  graph.insert(node, position);
  return node->result();
}

}  // namespace

absl::StatusOr<absl::flat_hash_set<const Value*>> findImages(const Region& region, const ResultTypes& types,
                                                             GraphFacts& facts) {
  absl::flat_hash_set<const Value*> images;
  for (const std::vector<Value*>* values : {&region.inputs, &region.outputs}) {
    for (Value* value : *values) {
      if (isFixed(*value)) continue;
      const std::optional<size_t> rank = rankOf(*value, types.contains(value) ? types.at(value) : value->type());
      if (!rank) return invalid("cannot convert to NHWC: the rank of ", quote(value->name()), " is unknown");
      if (facts.isReshaped(value))
        return invalid("cannot convert to NHWC: the shape of ", quote(value->name()), " changes in place");
      if (*rank != 4) continue;
      if (!facts.operators().semantics().transposeOf(value, Term()))
        return invalid("cannot convert to NHWC: ", facts.operators().traits().framework, " has no transpose");
      images.insert(value);
    }
  }
  return images;
}

void transposeBorder(Region& region, const absl::flat_hash_set<const Value*>& images, std::string_view rule,
                     GraphFacts& facts) {
  Node* first = region.members.front();
  const Node* last = region.members.back();
  Graph& graph = first->graph();
  const auto named = [&](const Value* like, std::string_view suffix) {
    return graph.model().freshName(cat(like->name(), suffix));
  };
  const NodeSet members(region.members.begin(), region.members.end());
  Node* front = first;
  for (Value*& input : region.inputs) {
    if (!images.contains(input)) continue;
    Value* outer = transpose(input, kToChannelsLast, named(input, "_nhwc"), *first, front, rule);
    Value* inner = transpose(outer, kToChannelsFirst, named(input, "_nchw"), *first, first, rule);
    facts.learn(*outer->producer());
    facts.learn(*inner->producer());
    if (front == first) front = inner->producer();
    for (Use* use : input->uses()) {
      if (members.contains(use->user())) graph.setOperand(*use, inner);
    }
    input = outer;
  }
  Node* const after = last->next();
  Node* back = after;
  for (Value*& output : region.outputs) {
    if (!images.contains(output)) continue;
    Value* inner = transpose(output, kToChannelsLast, named(output, "_nhwc"), *last, back, rule);
    Value* outer = transpose(inner, kToChannelsFirst, output->name(), *last, after, rule);
    facts.learn(*inner->producer());
    facts.learn(*outer->producer());
    if (back == after) back = outer->producer();
    for (Use* use : output->uses()) {
      if (!members.contains(use->user()) && use->user() != inner->producer()) graph.setOperand(*use, outer);
    }
    output = inner;
  }
  region.members.clear();
  for (Node* node = front; node != back; node = node->next()) region.members.push_back(node);
}

}  // namespace graphmatch
