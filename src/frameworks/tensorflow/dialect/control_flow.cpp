#include "frameworks/tensorflow/dialect/control_flow.h"

#include <algorithm>

#include "analysis/upstream.h"
#include "base/text.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

constexpr std::string_view kBackEdge = "feeds";

// Past this, one condition stands for all, so that a long chain of Merges takes linear time.
constexpr size_t kMostConditions = 64;

/// Both Switches of a conditional see its predicate through copies.
uint32_t predicateOf(const Node& choice) {
  if (readOperandsOf(choice).size() != 2) return choice.result()->id();
  return originalOf(*choice.operands()[1]).id();
}

/// What is left of the conditions of `a` without those of `b`.
std::vector<Context::Condition> conditionsBeyond(const Context& a, const Context& b) {
  std::vector<Context::Condition> rest;
  std::ranges::set_difference(a.conditions, b.conditions, std::back_inserter(rest));
  return rest;
}

}  // namespace

Steering steeringOf(std::string_view op) {
  if (op.starts_with("Ref")) op.remove_prefix(3);
  if (op == "Switch" || op == "_SwitchN") return Steering::Switch;
  if (op == "Merge" || op == "_XlaMerge") return Steering::Merge;
  if (op == "Enter") return Steering::Enter;
  if (op == "Exit") return Steering::Exit;
  if (op == "NextIteration") return Steering::NextIteration;
  return op == "LoopCond" || op == "ControlTrigger" ? Steering::Other : Steering::None;
}

std::string nameOfBackEdge(std::optional<size_t> position) {
  return position ? cat(kBackEdge, *position) : std::string(kBackEdge);
}

std::vector<BackEdge> backEdgesOf(const Node& merge) {
  std::vector<BackEdge> edges;
  if (steeringOf(merge.op()) != Steering::Merge || merge.results().empty()) return edges;
  for (const Use* use : merge.result()->uses()) {
    const Node& user = *use->user();
    if (!onlyWaits(*use) || steeringOf(user.op()) != Steering::NextIteration || user.results().empty()) continue;
    const std::string_view name = waitsOf(user)[use->index() - readOperandsOf(user).size()].name;
    if (!name.starts_with(kBackEdge)) continue;
    edges.push_back({static_cast<size_t>(parseInt(name.substr(kBackEdge.size())).value_or(INT64_MAX)), user.result()});
  }
  std::ranges::sort(edges, {}, &BackEdge::position);
  return edges;
}

bool isLooseEnd(const Node& node) {
  if (node.operands().empty() || !isUnread(node)) return false;
  const Steering steering = steeringOf(node.op());
  const bool isPivot = node.op() == "Identity" && steeringOf(node.operands()[0]->producer()->op()) == Steering::Switch;
  return isPivot || steering == Steering::Switch || steering == Steering::Exit;
}

const Context* Contexts::of(const Value& value) {
  const Node& producer = *value.producer();
  if (steeringOf(producer.op()) != Steering::Switch) return after(producer);
  Context side = *after(producer);
  side.conditions.insert({predicateOf(producer), value.index(), side.frames.size()});
  return share(std::move(side));
}

const Context* Contexts::after(const Node& node) {
  return computeFromUpstream(node, known_, [&](const Node& next) { return find(next); });
}

const Context* Contexts::before(const Node& node) {
  std::vector<const Context*> parts;
  for (const Value* operand : readOperandsOf(node)) parts.push_back(of(*operand));
  for (const Argument& wait : waitsOf(node)) {
    if (wait.name.empty()) parts.push_back(after(*wait.term.asValue()->producer()));
  }
  return whereAllExist(parts);
}

const Context* Contexts::whereAllExist(std::span<const Context* const> parts) {
  if (parts.empty()) return outermost();
  if (std::ranges::count(parts, parts[0]) == std::ssize(parts)) return parts[0];
  Context all;
  for (const Context* part : parts) {
    if (part->frames.size() > all.frames.size()) all.frames = part->frames;
    all.conditions.insert(part->conditions.begin(), part->conditions.end());
  }
  return share(std::move(all));
}

const Context* Contexts::find(const Node& node) {
  const Steering steering = node.results().empty() ? Steering::None : steeringOf(node.op());
  const Context* operands = steering == Steering::Merge ? ofMerge(node) : before(node);
  const bool isTooLong = operands->conditions.size() > kMostConditions && !node.results().empty();
  if (steering == Steering::None && !isTooLong) return operands;
  Context context = *operands;
  if (isTooLong) context.conditions = {{node.result()->id(), SIZE_MAX, context.frames.size()}};
  if (node.op() == "ControlTrigger") context.conditions.clear();
  if (steering == Steering::Enter)
    context.frames.push_back(node.argument("frame_name") ? node.argument("frame_name")->text() : "");
  if (steering == Steering::Exit && !context.frames.empty()) {
    context.frames.pop_back();
    std::erase_if(context.conditions,
                  [&](const Context::Condition& each) { return each.depth > context.frames.size(); });
  }
  return share(std::move(context));
}

/// A Merge exists wherever any operand does. If its operands are the two sides of one predicate, that condition goes.
/// Otherwise a condition that only this Merge has takes the place of those in which they differ.
const Context* Contexts::ofMerge(const Node& merge) {
  const std::span<Value* const> operands = readOperandsOf(merge);
  if (operands.empty()) return before(merge);
  const Context* first = of(*operands.front());
  const Context* last = of(*operands.back());
  if (std::ranges::all_of(operands, [&](const Value* operand) { return of(*operand) == first; })) return first;
  const std::vector<Context::Condition> left = conditionsBeyond(*first, *last);
  const std::vector<Context::Condition> right = conditionsBeyond(*last, *first);
  const bool isWhole = operands.size() == 2 && left.size() == 1 && right.size() == 1 &&
                       left[0].predicate == right[0].predicate && left[0].side + right[0].side == 1;
  Context context = *first;
  for (const Context::Condition& condition : left) context.conditions.erase(condition);
  if (!isWhole) context.conditions.insert({merge.result()->id(), SIZE_MAX, context.frames.size()});
  return share(std::move(context));
}

}  // namespace graphmatch::tensorflow
