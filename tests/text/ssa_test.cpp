#include "base/text.h"
#include "support/graphs.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

std::string printed(const Model& model) {
  StringOutput out;
  printModel(model, out);
  return out.take();
}

TEST(Ssa, EveryFormPrintsAsItWasRead) {
  const std::string text = R"(dialect onnx(17, com.microsoft=1)
graph(%x: f32["2*s0 + 1", ?, 3], %n: int, %any: f16[*], const %w: i64[2] = [1, -2]):
    %a, %b: bool[] = F(%x, none, [%n, 1], k=[-inf, nan, 1e-05, -0.0], s="a\"\\\x0a", t=tensor(f32[1], [0.5]))
    Check(%b, true, f32, memory_format("channels_last"), device("cuda:0"), -9223372036854775808)
    %y = If(%b, then_branch=@yes, captures %a)
    return (%y, "buffer_mutation:w"=%a)

subgraph yes(%a):
    %m = Merged(%a, body @inner)
    return (%m)

subgraph inner(%a):
    return (%a)

function acme.f(%x):
    %y = "return"(%x)
    return (%y)
)";
  EXPECT_EQ(printed(*modelOf(text)), text);
}

TEST(Ssa, AModelListsTheGraphsThatAWalkOverItsCallsFinds) {
  const auto model = modelOf(R"(graph(%x):
    %a = If(%x, then_branch=@first, else_branch=@second)
    %b = Merged(%a, body @inner)
    return (%b, @returned)
subgraph inner(%a):
    return (%a)
subgraph second():
    %c = Loop(@deep)
    return (%c)
subgraph first():
    return ()
subgraph deep():
    return ()
subgraph returned():
    return ()
)");
  EXPECT_EQ(model->graphs().size(), 5U);
  for (const bool withBodies : {false, true})
    EXPECT_EQ(model->graphs(withBodies), graphsWithin(model->graph(), withBodies));
}

TEST(Ssa, OddNamesParseBack) {
  const std::vector<std::string> names = {"a b",
                                          "1.",
                                          ".a",
                                          "a..b",
                                          "/conv/Out:0",
                                          "return",
                                          "keep",
                                          "const",
                                          "dtype",
                                          "not",
                                          "none",
                                          "_",
                                          "captures",
                                          "#",
                                          "\"",
                                          "\\",
                                          "a\nb",
                                          "\r",
                                          "é",
                                          "a\xC2\xA0z",
                                          "\xEF\xBB\xBF",
                                          "\xFF",
                                          std::string(1, '\0'),
                                          "%x",
                                          "?",
                                          "a\xE2\x80\xAEz"};
  for (const std::string& name : names) {
    Model model;
    Graph& inner = model.createGraph(name);
    const std::vector<Argument> arguments = {Argument::positional(model.graph().addInput({name})),
                                             Argument::keyword(name, Term::string(name)),
                                             Argument::keyword("g", Term::graph(inner))};
    model.graph().append({.op = name, .arguments = arguments, .rule = name});

    const std::unique_ptr<Model> again = modelOf(printed(model));
    const Node& node = *again->graph().firstNode();
    const std::vector<std::string_view> read = {node.op(), node.operands()[0]->name(), node.arguments()[1].name,
                                                node.arguments()[1].term.text(), node.subgraphs()[0]->name()};
    EXPECT_THAT(read, testing::Each(name));
  }
}

TEST(Ssa, RepeatedAndEmptyNamesArePrintedApart) {
  Graph graph;
  const std::vector<Value*> inputs = {graph.addInput({"x"}), graph.addInput({"x"}), graph.addInput({""})};
  graph.setOutputs(inputs);
  EXPECT_EQ(toText(graph), "graph(%x, %x_1, %v):\n    return (%x, %x_1, %v)\n");
}

TEST(Ssa, ErrorsSayWhere) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"graph(%x):\n %y = F(%x)\n", "m:3:1: expected a statement or 'return', found the end of the file"},
      {cat("graph(%x: f32[", join(std::vector(65, 1), ", "), "]): return (%x)"), "more than 64 dimensions"},
      {"graph(%x, %x): return (%x)", "m:1:11: %x is listed twice"},
      {"graph(%x): return (F(x))", "m:1:22: unknown word 'x'"},
      {"graph(%x): return (F($k))", "m:1:22: only a pattern can have"},
      {"graph(%x): return (F(\"a))", "m:1:22: this string has no closing quote"},
      {"graph(%x): return (F(99999999999999999999))", "does not fit 64 bits"},
      {"graph(%x): return (F(@g))", "m:1:22: there is no subgraph 'g' below"},
      {"graph(%x): return (F(@g))\nsubgraph g(): return (%x)", "m:2:23: %x is not defined in this subgraph"},
      {"graph(%x): return (F(%x, body @g))\nsubgraph g(): return ()", "this body and its operator differ"},
      {"graph(%x: like): return (%x)", "m:1:11: expected a type"},
      {"graph(%x: f32[-1]): return (%x)", "a size cannot be -1"},
      {"graph(const %w: f32[2] = [1]): return (%w)", "m:1:17:"},
      {"graph(%x): return (%x)\nreplace: return (%x)", "this is a rule, not a model"},
      {cat("graph(%x): return (", std::string(100'000, '['), ')'), "nest deeper than 200 levels"},
  };
  for (const auto& [text, error] : cases) EXPECT_ERROR(readTextModel(text, "m"), error);
}

TEST(Ssa, WarningsAreCapped) {
  const CapturedLog log;
  std::string text = "graph():\n";
  for (int i = 0; i < 1000; ++i) append(text, "F(%", i, ")\n");
  EXPECT_EQ(modelOf(text + "return ()")->graph().inputs().size(), 1000U);
  EXPECT_THAT(log.text(), testing::EndsWith("further warnings are not shown\n"));
}

}  // namespace
}  // namespace graphmatch
