#pragma once

#include "frameworks/tensorflow/read/graph_reader.h"

namespace graphmatch::tensorflow {

/// Adds the functions of a GraphDef to the model. One that is generic in its dtypes or attributes is only copied, and
/// its calls are those of an unknown operator.
void readLibrary(ReadState& state);

}  // namespace graphmatch::tensorflow
