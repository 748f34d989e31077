#include <algorithm>

#include "base/status.h"
#include "graphmatch/ir/graph.h"
#include "ir/name_index.h"

namespace graphmatch {

Graph::NameIndex& Graph::nameIndex() const {
  if (!names_) {
    names_ = std::make_unique<NameIndex>();
    for (const Value* input : inputs()) names_->add(*input->producer());
    for (const Node* node : nodes()) names_->add(*node);
  }
  return *names_;
}

Node* Graph::getNodeByTensorName(std::string_view name) const {
  const Value* value = nameIndex().find(name);
  return value ? value->producer() : nullptr;
}

Node* Graph::getNodeOrCreatePlaceHolder(std::string_view name) {
  Node* known = getNodeByTensorName(name);
  return known ? known : addInput({name})->producer();
}

absl::Status Graph::createNode(std::string_view op, const std::vector<std::string>& inputs,
                               const std::vector<std::string>& outputs, const std::vector<Argument>& arguments) {
  std::vector<Argument> all;
  for (const std::string& name : inputs) {
    Value* input = nameIndex().find(name);
    if (!input) return invalid("cannot create ", quote(op), ": no value is called ", quote(name));
    all.push_back(Argument::positional(input));
  }
  all.insert(all.end(), arguments.begin(), arguments.end());
  std::vector<ValueSpec> results;
  for (const std::string& name : outputs) {
    if (nameIndex().find(name) || std::count(outputs.begin(), outputs.end(), name) > 1) {
      return invalid("cannot create ", quote(op), ": the name ", quote(name), " is taken");
    }
    results.push_back({name});
  }
  const Node* node = append({.op = op, .arguments = all, .results = results});
  if (outputsSet_) return absl::OkStatus();

  std::vector<Value*> unused;
  for (Value* output : this->outputs()) {
    if (output->useCount() == 1) unused.push_back(output);
  }
  unused.insert(unused.end(), node->results().begin(), node->results().end());
  setOutputs(unused);
  outputsSet_ = false;
  return absl::OkStatus();
}

absl::Status Graph::markOutput(std::string_view name) {
  Value* value = nameIndex().find(name);
  if (!value) return invalid("cannot mark an output: no value is called ", quote(name));
  std::vector<Argument> marked;
  if (outputsSet_) marked.assign(return_->arguments().begin(), return_->arguments().end());
  marked.push_back(Argument::positional(value));
  setArguments(return_, marked);
  return absl::OkStatus();
}

}  // namespace graphmatch
