#include "frameworks/onnx/dialect/raised_call.h"

#include <algorithm>

#include "base/failure.h"

namespace graphmatch::onnx {

RaisedCall::RaisedCall(Node& node, int64_t opset) : node_(node), graph_(node.graph()), opset_(opset), op_(node.op()) {
  for (const Argument& argument : node.arguments()) {
    if (argument.passing == Passing::Positional) inputs_.push_back(argument.term.asValue());
    if (argument.passing == Passing::Keyword) attributes_.push_back(argument);
  }
}

void RaisedCall::requireOneResult() const {
  if (node_.results().size() != 1) fail("it has ", counted(node_.results().size(), "result"), ", and should have one");
}

void RaisedCall::reshapeResult(Value* shape) {
  requireOneResult();
  resultShape_ = shape;
}

void RaisedCall::setOp(std::string_view op) {
  requireOneResult();
  op_ = op;
  isChanged_ = true;
}

Value* RaisedCall::input(size_t index) const { return index < inputs_.size() ? inputs_[index] : nullptr; }

void RaisedCall::setInput(size_t index, Value* value) {
  inputs_.resize(std::max(inputs_.size(), index + 1));
  inputs_[index] = value;
  isChanged_ = true;
}

Term RaisedCall::attribute(std::string_view name) const {
  const auto found =
      std::find_if(attributes_.begin(), attributes_.end(), [&](const Argument& each) { return each.name == name; });
  if (found == attributes_.end()) return {};
  if (found->term.is(Term::Kind::Opaque))
    fail("each call of the function sets its ", name, "; gm simplify --inline settles that first");
  return found->term;
}

Term RaisedCall::takeAttribute(std::string_view name) {
  const Term term = attribute(name);
  isChanged_ |= std::erase_if(attributes_, [&](const Argument& each) { return each.name == name; }) > 0;
  return term;
}

void RaisedCall::setAttribute(std::string_view name, const Term& term) {
  takeAttribute(name);
  attributes_.push_back(Argument::keyword(name, term));
  isChanged_ = true;
}

Value* RaisedCall::weight(const Tensor& content, std::string_view hint) {
  Model& model = graph_.model();
  const std::string_view name = model.freshName(cat(node_.label(), '_', hint));
  Value* value = graph_.draftInput({name, model.intern(content.type())}, Role::Parameter, {name, &content, true});
  drafts_.push_back(value->producer());
  return value;
}

Value* RaisedCall::vectorOf(std::initializer_list<int64_t> numbers) {
  return weight(orFail(Tensor::fromInts(DType::I64, {std::ssize(numbers)}, {numbers.begin(), numbers.size()})), "list");
}

Value* RaisedCall::constant(const Term& numbers, DType dtype, std::string_view hint) {
  std::vector<int64_t> dims;
  if (numbers.is(Term::Kind::List)) dims.push_back(std::ssize(numbers.items()));
  std::vector<int64_t> integers;
  std::vector<double> reals;
  forEachLeaf(numbers, [&](const Term& leaf) {
    integers.push_back(leaf.asInt());
    reals.push_back(leaf.asFloat());
  });
  return weight(
      orFail(dtype == DType::I64 ? Tensor::fromInts(dtype, dims, integers) : Tensor::fromDoubles(dtype, dims, reals)),
      hint);
}

Value* RaisedCall::precede(std::string_view op, std::initializer_list<Argument> arguments) {
  const ValueSpec result{graph_.model().freshName(cat(node_.label(), '_', op))};
  drafts_.push_back(graph_.draft({.op = op,
                                  .arguments = {arguments.begin(), arguments.size()},
                                  .results = {&result, 1},
                                  .origin = &node_.origin()}));
  return drafts_.back()->result();
}

/// Inserts the new call before the old one, and a Reshape after it if one is wanted. Returns the last of these.
Node* RaisedCall::replace(std::span<const Argument> arguments) {
  const Value& old = *node_.result();
  const ValueSpec last{old.name(), &old.type(), old.source()};
  const ValueSpec inner = resultShape_ ? ValueSpec{graph_.model().freshName(old.name())} : last;
  Node* call = graph_.draft(
      {.op = op_, .name = node_.name(), .arguments = arguments, .results = {&inner, 1}, .origin = &node_.origin()});
  graph_.insert(call, &node_);
  if (!resultShape_) return call;
  constexpr int64_t kOpsetWithAllowZero = 14;
  std::vector<Argument> reshaping = {Argument::positional(call->result()), Argument::positional(resultShape_)};
  if (opset_ >= kOpsetWithAllowZero) reshaping.push_back(Argument::keyword("allowzero", Term::integer(1)));
  Node* reshape =
      graph_.draft({.op = "Reshape", .arguments = reshaping, .results = {&last, 1}, .origin = &node_.origin()});
  graph_.insert(reshape, &node_);
  return reshape;
}

void RaisedCall::commit() {
  if (!isChanged_) return;
  for (Node* draft : drafts_) graph_.insert(draft, draft->isCall() ? &node_ : nullptr);
  std::vector<Argument> arguments;
  arguments.reserve(inputs_.size() + attributes_.size());
  for (Value* input : inputs_) arguments.push_back(Argument::positional(input));
  arguments.insert(arguments.end(), attributes_.begin(), attributes_.end());
  if (op_ == node_.op() && !resultShape_) return graph_.setArguments(&node_, arguments);
  graph_.replaceAllUses(node_.result(), replace(arguments)->result());
  graph_.erase(&node_);
}

}  // namespace graphmatch::onnx
