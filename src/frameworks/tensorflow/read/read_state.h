#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/string_map.h"
#include "dialect/signature.h"
#include "frameworks/tensorflow/file/node_def.h"
#include "frameworks/tensorflow/file/source_file.h"
#include "frameworks/tensorflow/read/counting.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::tensorflow {

/// An input or an output of a function.
struct FunctionPort {
  std::string_view name;
  Type type;
};

struct FunctionResults {
  std::vector<FunctionPort> ports;
  ViewMap<size_t> positions;  ///< Among `ports`, by name.
};

/// What the graphs of one file share while it is read.
struct ReadState {
  Model& model;
  SourceFile& file;
  int64_t producer = 0;                      ///< The version of the GraphDef.
  ViewMap<FunctionResults> functionResults;  ///< Of the functions that become graphs.
  ViewMap<const Signature*> signatures;
  PartCounter counter;

  /// The nodes in one field of `message`. It notes their operators in `file`, and throws Failure.
  std::vector<NodeDef> nodesIn(std::string_view message, int number);

  /// Null unless `op` is a builtin operator.
  const Signature* signatureOf(std::string_view op);
};

}  // namespace graphmatch::tensorflow
