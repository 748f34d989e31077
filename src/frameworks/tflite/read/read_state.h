#pragma once

#include <deque>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "frameworks/tflite/file/source_file.h"
#include "ir/names.h"

namespace graphmatch::tflite {

/// What the readers of all subgraphs of a file share. Its members throw Failure.
class ReadState {
 public:
  ReadState(Model& model, SourceFile& file);

  Model& model() const { return model_; }
  SourceFile& file() const { return file_; }

  /// A new, empty graph for the subgraph `index`. Each operator that holds a subgraph gets a copy of its own.
  Graph& graphFor(int64_t index);

  /// The function for the subgraph `index`, which `readFunctions` fills.
  const Graph& functionFor(int64_t index);

  /// Reads those, and makes a function of each subgraph that nothing has asked for.
  void readFunctions();

 private:
  const Table& markAsRead(int64_t index);

  Model& model_;
  SourceFile& file_;
  std::vector<bool> isRead_;
  absl::flat_hash_map<int64_t, Graph*> functions_;
  std::deque<Graph*> unreadFunctions_;
  UniqueNames functionNames_;
};

}  // namespace graphmatch::tflite
