#include "fuzz/entry.h"
#include "fuzz/pt2_checks.h"

namespace graphmatch {

void checkInput(std::string_view input) { pt2::checkArchive(Bytes(std::string(input))); }

}  // namespace graphmatch
