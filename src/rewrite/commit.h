#pragma once

#include "rewrite/plan.h"

namespace graphmatch {

/// Carries out a plan that has passed every check. It cannot fail, and it keeps `facts` true.
Change commit(const Plan& plan, GraphFacts& facts);

}  // namespace graphmatch
