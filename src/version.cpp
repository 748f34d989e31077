#include "graphmatch/version.h"

namespace graphmatch {

std::string_view version() { return GRAPHMATCH_VERSION; }

}  // namespace graphmatch
