#pragma once

#include <string>
#include <string_view>

namespace graphmatch::aten {

/// Whether Python allows `name` for a variable, and PyTorch's generated code has no other use for it.
bool isLegalName(std::string_view name);

/// `text`, changed as little as needed to be such a name.
std::string legalName(std::string_view text);

}  // namespace graphmatch::aten
