#include "base/failure.h"
#include "frameworks/tflite/file/operator_names.h"
#include "frameworks/tflite/read/graph_reader.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tflite {

// A call of an operator that is named like a function would be taken for a call of that.
ReadState::ReadState(Model& model, SourceFile& file) : model_(model), file_(file), isRead_(file.subgraphs.size()) {
  subgraphAt(static_cast<int64_t>(file.mainSubgraph));
  for (const Table& code : file.codes) functionNames_.reserve(code.bytes("custom_code"));
}

const Table& ReadState::subgraphAt(int64_t index) {
  if (index < 0 || index >= std::ssize(isRead_))
    failCorrupt(cat("there is no subgraph ", index, " among ", isRead_.size()));
  isRead_[index] = true;
  return file_.subgraphs[index].table;
}

Graph& ReadState::graphFor(int64_t index) {
  const Table& subgraph = subgraphAt(index);
  spend(16 + subgraph.bytes("name").size() / 16);
  return model_.createGraph(subgraph.bytes("name"), subgraph.reference());
}

const Graph& ReadState::functionFor(int64_t index) {
  const Table& subgraph = subgraphAt(index);
  Graph*& function = functions_[index];
  if (function) return *function;
  const std::string_view name = subgraph.bytes("name");
  const std::string hint = name.empty() ? cat("subgraph_", index) : opOfCustomName(name);
  function = &model_.createGraph(functionNames_.claim(hint), subgraph.reference());
  model_.addFunction(*function);
  unreadFunctions_.push_back(function);
  return *function;
}

void ReadState::readFunctions() {
  for (int64_t index = 0; index <= std::ssize(isRead_); ++index) {
    for (; !unreadFunctions_.empty(); unreadFunctions_.pop_front()) readGraph(*unreadFunctions_.front(), *this);
    if (index < std::ssize(isRead_) && !isRead_[index]) functionFor(index);
  }
}

void ReadState::spend(uint64_t items) {
  items_ += items;
  if (items_ > limits::kTfliteItems) failWith(overLimit("the model has more than ", limits::kTfliteItems, " items"));
  if (model_.nodeIdLimit() > limits::kNodes) failWith(overLimit("the model has more than ", limits::kNodes, " nodes"));
}

}  // namespace graphmatch::tflite
