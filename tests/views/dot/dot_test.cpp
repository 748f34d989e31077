#include "views/dot/dot.h"

#include <array>
#include <cstdlib>

#include "base/text.h"
#include "graphmatch/io/io.h"
#include "support/testing.h"
#include "views/dot/labels.h"

namespace graphmatch::dot {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::string pictureOf(const Model& model, const ViewOptions& options = {}) {
  StringOutput out;
  EXPECT_OK(write(model, options, out));
  return out.take();
}

std::unique_ptr<Model> example(std::string_view name) {
  return must(loadModel(projectFile(cat("tests/fixtures/examples/", name, ".pt2"))));
}

/// A node whose operator, name, module and argument are all `text`.
std::unique_ptr<Model> modelNamed(std::string_view text) {
  auto model = std::make_unique<Model>();
  Graph& graph = model->graph();
  const std::array arguments = {Argument::positional(graph.addInput({.name = text})),
                                Argument::keyword(text, Term::string(text))};
  const std::array results = {ValueSpec{.name = text}};
  const Origin* origin = model->intern(Origin{.scope = model->intern(Scope{.path = text})});
  graph.setOutputs(graph.append({.op = text, .arguments = arguments, .results = results, .origin = origin})->results());
  return model;
}

TEST(Dot, ModulesAreNestedClustersThatHoldTheirWeights) {
  const std::string picture = pictureOf(*example("hierarchy"));
  EXPECT_THAT(picture, ContainsRegex("label=<sub1>[^}]*label=<conv>[^}]*sub1.conv.weight[^}]*<b>conv2d</b>"));
  EXPECT_THAT(picture, HasSubstr("[label=<  f32[1, 3, 3, 3]>]"));
}

TEST(Dot, ShowsLiteralArgumentsAndWhichResultAnEdgeCarries) {
  const std::string picture = pictureOf(*example("result_kinds"));
  EXPECT_THAT(picture, HasSubstr("split_size=8, dim=1"));
  EXPECT_THAT(picture, HasSubstr("#1 f32[1, 8, 32, 32]"));
}

TEST(Dot, NestedGraphsAreFramedAndLinked) {
  const std::string picture = pictureOf(*example("control_flow"));
  EXPECT_THAT(picture, ContainsRegex("label=<false_graph_1>[^}]*<b>neg</b>"));
  EXPECT_THAT(picture, HasSubstr("[style=dashed, lhead=cluster_5]"));
}

TEST(Dot, ColoursOnlyWhatIsHighlighted) {
  const std::unique_ptr<Model> model = example("two_users");
  EXPECT_THAT(pictureOf(*model, {.highlights = {{model->graph().lastNode()}}}),
              ContainsRegex("<b>add</b>[^\n]*fillcolor"));
  EXPECT_THAT(pictureOf(*model), testing::Not(ContainsRegex("<b>add</b>[^\n]*fillcolor")));
}

TEST(Dot, TextFromAModelStaysText) {
  EXPECT_EQ(htmlText("<img src=\"x\"/>&"), "&#60;img src=&#34;x&#34;/&#62;&#38;");
  EXPECT_EQ(htmlText("\\N\n\xff层"), R"(\\N\\x0a\\xff层)");
  EXPECT_EQ(htmlText(std::string(100'000, 'a')), std::string(64, 'a') + "…");
}

TEST(Dot, GraphvizDrawsItWithoutComplaint) {
  if (std::system("command -v dot >/dev/null") != 0) GTEST_SKIP() << "Graphviz is not installed";
  const TemporaryFolder folder;
  const auto draw = [&](const Model& model) {
    writeFile(folder / "in", pictureOf(model));
    const std::string command = cat("cd '", folder.path().string(), "' && dot -Tsvg in >out 2>errors");
    EXPECT_EQ(std::system(command.c_str()), 0);
    EXPECT_EQ(readFile(folder / "errors"), "");
    return readFile(folder / "out");
  };
  EXPECT_THAT(draw(*example("control_flow")), HasSubstr(">true_graph_1</text>"));
  EXPECT_THAT(draw(*modelNamed("\\N>];<b>\"")), HasSubstr(R"(>\N&gt;];&lt;b&gt;&quot;</text>)"));
  for (const std::string_view text : {"", " ", "\\", "]]>", "&amp;", "\x01\xff", "\uFFFF", "}\n{", "<!--"}) {
    EXPECT_THAT(draw(*modelNamed(text)), HasSubstr("</svg>")) << text;
  }
}

}  // namespace
}  // namespace graphmatch::dot
