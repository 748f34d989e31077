#include "frameworks/tflite/read/read_state.h"

#include "frameworks/tflite/file/operator_names.h"
#include "frameworks/tflite/read/graph_reader.h"

namespace graphmatch::tflite {

ReadState::ReadState(Model& model, SourceFile& file) : model_(model), file_(file), isRead_(file.subgraphs.size()) {
  markAsRead(static_cast<int64_t>(file.mainSubgraph));
  // No function may be named like a custom operator, whose calls would be taken for calls of the function.
  for (const Table& code : file.codes) functionNames_.reserve(code.bytes("custom_code"));
}

const Table& ReadState::markAsRead(int64_t index) {
  const Table& subgraph = file_.subgraphAt(index).table;
  isRead_[index] = true;
  return subgraph;
}

Graph& ReadState::graphFor(int64_t index) {
  const Table& subgraph = markAsRead(index);

  return model_.createGraph(subgraph.bytes("name"), subgraph.reference());
}

const Graph& ReadState::functionFor(int64_t index) {
  const Table& subgraph = markAsRead(index);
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
  const auto readPending = [&] {
    for (; !unreadFunctions_.empty(); unreadFunctions_.pop_front()) readGraph(*unreadFunctions_.front(), *this);
  };
  readPending();
  for (int64_t index = 0; index < std::ssize(isRead_); ++index) {
    if (!isRead_[index]) functionFor(index);
    readPending();
  }
}

}  // namespace graphmatch::tflite
