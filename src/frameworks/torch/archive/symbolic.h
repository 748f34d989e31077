#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphmatch::pt2 {

/// A symbolic size as sympy prints it: `2*s0 + 1` for `Add(Mul(Integer(2), Symbol('s0')), Integer(1))`. Text that is
/// not in that second spelling, sympy's srepr, comes back as it is. Fails only past the limits on size and depth.
std::string toInfix(std::string_view expression);

/// The symbols that an infix expression mentions, in order, with repeats.
std::vector<std::string_view> symbolsIn(std::string_view infix);

}  // namespace graphmatch::pt2
