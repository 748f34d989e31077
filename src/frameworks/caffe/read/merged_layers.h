#pragma once

#include <string>
#include <vector>

#include "frameworks/caffe/file/source_file.h"

// A merged operator is saved as its members, followed by one layer that stands in for them in `kMergedStage`.
namespace graphmatch::caffe {

/// Finds the stand-ins among the layers of `file`, which must have their kinds. It makes calls of them, and takes the
/// stage out of the selections. Any other use of the stage is left as it is.
void findStandIns(SourceFile& file);

/// The text of the params of a stand-in.
std::string paramsOfStandIn(const Layer& standIn);

/// The bottoms of the stand-in as they were before the members ran, and then the weights of those.
std::vector<Value*> inputsOfMembers(const Layer& standIn, const std::vector<Node*>& members);

/// A merged operator whose members are still in the main graph.
struct PendingMerge {
  Node* standIn;  ///< It follows them. Its operands are all that the members read, and its own weights.
  std::vector<Node*> members;
  std::vector<Value*> outputs;
};

/// Puts the stand-in in the place of the members, with them as its body.
void completeMerge(const PendingMerge& merge);

}  // namespace graphmatch::caffe
