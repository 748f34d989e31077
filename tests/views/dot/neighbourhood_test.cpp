#include "views/dot/models.h"
#include "views/dot/pictures.h"
#include "views/examples.h"

namespace graphmatch::dot {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(Neighbourhood, HoldsTheCallsWithinSomeHopsAndNamesTheNext) {
  const std::unique_ptr<Model> model = irregular(100);
  const std::string picture = pictureOf(*model, {.around = "v50", .hops = 2});
  EXPECT_EQ(boxesIn(picture), 5);
  EXPECT_THAT(picture, ContainsRegex("<b>Op48</b>[^\n]*← v47.*<b>Op50</b>[^\n]*penwidth.*<b>Op52</b>[^\n]*→ v53"));
  EXPECT_EQ(boxesIn(pictureOf(*model, {.around = "v50", .hops = 0})), 1);
  EXPECT_EQ(boxesIn(pictureOf(*model, {.around = "v50", .hops = SIZE_MAX})), 102);
}

TEST(Neighbourhood, DoesNotSpreadThroughWhatEveryLayerReads) {
  EXPECT_EQ(linesWith(pictureOf(*layered(20), {.around = "v51", .hops = 2}), "<b>Attend</b>"), 1);
}

TEST(Neighbourhood, MayBeInANestedGraph) {
  const std::string picture = pictureOf(*example("control_flow"), {.around = "neg"});
  EXPECT_THAT(picture, HasSubstr("<b>neg</b>"));
  EXPECT_EQ(boxesIn(picture), 3);
}

TEST(Neighbourhood, AnUnknownNameGetsASuggestion) {
  EXPECT_ERROR(saveToString(*example("control_flow"), Format::Dot, {.view = {.around = "tanhh"}}),
               "did you mean 'tanh'");
}

}  // namespace
}  // namespace graphmatch::dot
