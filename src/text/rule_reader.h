#pragma once

#include <memory>
#include <vector>

#include "graphmatch/pattern/rule.h"
#include "text/source.h"

namespace graphmatch {

// The rules keep `source` alive. Both throw SyntaxError.

/// The rules of a rule file, or the one pattern of a TextGraph.
std::vector<Rule> readRuleFile(const std::shared_ptr<const Source>& source);

/// The patterns of a list of supported operators, in which a plain name is one too.
std::vector<Rule> readSupportList(const std::shared_ptr<const Source>& source);

}  // namespace graphmatch
