#pragma once

#include <string_view>
#include <vector>

#include "frameworks/tensorflow/read/graph_reader.h"

// What a MetaGraph says about its GraphDef.
namespace graphmatch::tensorflow {

/// The MetaGraph with these `tags`, joined by commas; by default the only one, or that for serving.
std::string_view chooseMetaGraph(std::string_view savedModel, std::string_view tags);

/// The tensors that the signatures name.
std::vector<Edge> edgesOfSignatures(std::string_view metaGraph);

/// Makes the results of the signatures the outputs of the main graph, and keeps all else that the file names.
void readInterface(ReadState& state, const GraphReader& reader);

}  // namespace graphmatch::tensorflow
