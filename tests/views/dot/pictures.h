#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text.h"
#include "graphmatch/io/io.h"
#include "support/testing.h"
#include "views/dot/dot.h"

namespace graphmatch::dot {

inline constexpr std::string_view kFirstHighlight = "#c8e6c9";

inline std::string pictureOf(const Model& model, const ViewOptions& options = {}, Detail detail = Detail::Complete) {
  StringOutput out;
  EXPECT_OK(write(model, options, detail, out));
  return out.take();
}

/// What Graphviz is given for an SVG.
inline std::string readablePictureOf(const Model& model, const ViewOptions& options = {}) {
  return pictureOf(model, options, Detail::Readable);
}

inline int linesWith(std::string_view picture, std::string_view text) {
  const auto holdsText = [text](std::string_view line) { return line.find(text) != std::string_view::npos; };
  return static_cast<int>(std::ranges::count_if(split(picture, '\n'), holdsText));
}

inline int boxesIn(std::string_view picture) { return linesWith(picture, ", fillcolor=\""); }
inline int edgesIn(std::string_view picture) { return linesWith(picture, " -> "); }

/// The colour of the first box with that title.
inline std::string fillOf(std::string_view picture, std::string_view title) {
  constexpr std::string_view kBefore = "fillcolor=\"";
  const size_t at = picture.find(kBefore, picture.find(cat("<b>", title, "</b>")));
  if (at == std::string_view::npos) return cat("no box is called ", title);
  const std::string_view rest = picture.substr(at + kBefore.size());
  return std::string(rest.substr(0, rest.find('"')));
}

}  // namespace graphmatch::dot
