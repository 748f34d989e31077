#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "frameworks/torch/dialect/views.h"

// The tables behind `viewRuleFor`, and what their rules share.
namespace graphmatch::aten {

/// The names of some operators, with spaces between them, and their rule.
using ViewRow = std::pair<std::string_view, ViewRule>;

/// Views that reorder, add or drop axes.
std::span<const ViewRow> viewsOfAxes();

/// Views of one part of a tensor, or of each of several.
std::span<const ViewRow> viewsOfParts();

/// Views of the same bytes in other sizes or another dtype.
std::span<const ViewRow> reshapingViews();

inline Views oneView(Geometry geometry) { return std::vector{std::move(geometry)}; }

inline void eraseAxis(Geometry& geometry, size_t axis) {
  geometry.sizes.erase(geometry.sizes.begin() + static_cast<ptrdiff_t>(axis));
  geometry.strides.erase(geometry.strides.begin() + static_cast<ptrdiff_t>(axis));
}

inline void insertAxis(Geometry& geometry, size_t axis, Size size, Size stride) {
  geometry.sizes.insert(geometry.sizes.begin() + static_cast<ptrdiff_t>(axis), std::move(size));
  geometry.strides.insert(geometry.strides.begin() + static_cast<ptrdiff_t>(axis), std::move(stride));
}

}  // namespace graphmatch::aten
