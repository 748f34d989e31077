#include "graphmatch/base/limits.h"
#include "support/graphs.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

TEST(TextGraph, ColumnsAndShiftsEqualTheirSsaText) {
  EXPECT_EQ(toText(modelOf("Add     Sub\n"
                           "Mul     Mul\n"
                           "Div+>\n")
                       ->graph()),
            R"(graph(%1, %2):
    %3 = Add(%1)
    %4 = Sub(%2)
    %5 = Mul(%3)
    %6 = Mul(%4)
    %7 = Div(%5, %6)
    return (%7)
)");
}

TEST(TextGraph, ALargeOneWithLabelsAndComments) {
  const std::vector<std::string> lines = {
      "LayerNorm # comments are allowed",
      "        MatMul<",
      "        Add",
      "                                      Mul<",
      "                            Mul<+>",
      "                Mul<        Add",
      "                Mul+>",
      "                Tanh@act #node name is register by @ symbol ",
      "        Mul     Add",
      "        Mul+>",
      "        MatMul",
      "        Add+{act} # Add has two input edges, one is MatMul, the other one is Tanh",
      "Add+>",
      "Add",
      "Mul     ",
      "Mul",
  };
  TextGraphParser parser;
  ASSERT_TRUE(parser.parseFromString(lines));
  EXPECT_EQ(bodyOf(*parser.getGraph()),
            "%2 = LayerNorm(%1); %3 = MatMul(%2); %4 = Add(%3); %5 = Mul(%4); %6 = Mul(%4, %5); %7 = Mul(%4); "
            "%8 = Add(%6); %9 = Mul(%7, %8); %10 = Tanh(%9); %11 = Mul(%4); %12 = Add(%10); %13 = Mul(%11, %12); "
            "%14 = MatMul(%13); %15 = Add(%14, %10); %16 = Add(%2, %15); %17 = Add(%16); %18 = Mul(%17); "
            "%19 = Mul(%18); return (%19)");
}

TEST(TextGraph, ErrorsSayWhere) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"Add\nMul<", "g:2:4: this shifts past the first column"},
      {"Add\nMul+>", "g:2:5: this shifts past the last column"},
      {"Add@act\nMul+{akt}", "g:2:6: no earlier line has the label 'akt'; did you mean 'act'"},
      {"Add@a\nMul@a", "g:2:1: the label 'a' is defined twice"},
      {"Add\n\tMul", "g:2:1: a tab makes the column ambiguous"},
      {"Add Sub\nMul<>", "g:2:5: one input cannot mix < and >"},
      {"Add@a+>", "g:1:6: the label must come after the inputs"},
      {"# nothing\n", "g:1:1: the text has no nodes"},
  };
  for (const auto& [text, error] : cases) EXPECT_ERROR(readTextModel(text, "g"), error);
}

TEST(TextGraph, NodesAreCountedBeforeAnyIsBuilt) {
  std::string words;
  for (size_t i = 0; i <= limits::kNodes; ++i) words += "< ";
  EXPECT_ERROR(readTextModel(words, "g"), "more than 4000000 nodes");
  EXPECT_ERROR(readTextModel("graph" + std::string(limits::kNodes + 1, '('), "g"), "more than 4000000 nodes");
}

TEST(TextGraph, AFailureIsKeptAndLogged) {
  const CapturedLog log;
  TextGraphParser parser;
  EXPECT_TRUE(parser.parseFromString("Add"));
  EXPECT_FALSE(parser.parseFromString("Add<"));
  EXPECT_EQ(parser.getGraph(), nullptr);
  EXPECT_ERROR(parser.status(), "\nAdd<\n   ^");
  EXPECT_THAT(log.text(), testing::HasSubstr("shifts past"));
}

}  // namespace
}  // namespace graphmatch
