// Plugins that a JSON file describes.
#include "subgraph/support.h"

namespace graphmatch {
namespace {

/// The calls after the plugins of `json`, or the error, which must have changed nothing.
std::string afterJson(std::string_view json, std::string_view text = kBranches) {
  const auto model = modelOf(text);
  PluginRegistry registry;
  absl::Status status = registry.addJson(json, "p.json");
  if (status.ok()) status = registry.apply(*model).status();
  EXPECT_TRUE(status.ok() || !model->edited());
  return status.ok() ? callsOf(model->graph()) : errorOf(status);
}

TEST(Plugin, PortsAreExact) {
  constexpr std::string_view kText =
      "graph(%x):\n %l, %r = Split(%x)\n %a = Add(%x, %r)\n %b = Add(%l, %a)\n return (%b)";
  const auto withPorts = [&](std::string_view ports) {
    return afterJson(
        cat(R"({"op_type": "M", "pattern_nodes": [["add", "Add"], ["s", "Split"]], "pattern_edges": [["s", "add", )",
            ports, "]]}"),
        kText);
  };
  EXPECT_EQ(withPorts(R"({"src_out_port": 1, "dst_in_port": 1})"), "a l=M(x); b=Add(l a)");
  EXPECT_EQ(withPorts(R"({"src_out_port": 1})"), "l r=Split(x); a=Add(x r); b=Add(l a)");
  EXPECT_EQ(withPorts("{}"), "plugin 'M': merging would make a cycle: 'l' -> 'a' -> 'b'");
}

TEST(Plugin, APatternMayHaveSeveralSinks) {
  EXPECT_EQ(afterJson(R"({"op_type": "M", "pattern_nodes": [["s", "Split"], ["v", "V"], ["u", "U"]],
                          "pattern_edges": [["s", "u"], ["s", "v", {"src_out_port": 1}]]})",
                      "graph(%x):\n %l, %r = Split(%x)\n %u = U(%l)\n %v = V(%r)\n return (%u, %v)"),
            "v u=M(x)");
}

TEST(Registry, OrdersByPriorityThenByHowSpecificAPluginIs) {
  const auto withPriority = [](int priority) {
    return afterJson(cat(R"([{"op_type": "One", "pattern_nodes": [["r", "Relu"]], "pattern_edges": [], "priority": )",
                         priority, R"(},
      {"op_type": "Two", "pattern_nodes": [["r", "Relu"], ["t", "Tanh"]], "pattern_edges": [["r", "t"]]},
      {"op_type": "Named", "start_nodes": ["c"], "end_nodes": ["d"]}])"),
                     "graph(%x):\n %a = Relu(%x)\n %b = Tanh(%a)\n %c = Relu(%b)\n %d = Tanh(%c)\n return (%d)");
  };
  EXPECT_EQ(withPriority(0), "b=Two(x); d=Named(b)");
  EXPECT_EQ(withPriority(1), "a=One(x); b=Tanh(a); d=Named(b)");
}

TEST(Registry, APatternMayNameAnEarlierPluginByItsAlias) {
  EXPECT_EQ(afterJson(R"([{"op_type": "One", "alias": "Relu", "priority": 1},
      {"op_type": "Two", "pattern_nodes": [["r", "Relu"], ["t", "Tanh"]], "pattern_edges": [["r", "t"]]}])",
                      "graph(%x):\n %a = Relu(%x)\n %b = Tanh(%a)\n return (%b)"),
            "b=Two(x)");
}

TEST(Registry, RefusesInconsistentPlugins) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"("start_nodes": ["a"])", "plugin 'M': start_nodes and end_nodes go together"},
      {R"("start_nodes": ["a"], "end_nodes": [])", "neither may be empty"},
      {R"("pattern_nodes": [["a", "A"]])", "pattern_nodes and pattern_edges go together"},
      {R"("start_nodes": ["a"], "end_nodes": ["a"], "pattern_edges": [])", "but not both"},
      {R"("pattern_nodes": [["a", "A"], ["a", "B"]], "pattern_edges": [])", "two pattern nodes are called 'a'"},
      {R"("pattern_nodes": [["a", "A"], ["b", "B"]], "pattern_edges": [])", "separate pieces"},
      {R"("pattern_nodes": [["conv", "A"]], "pattern_edges": [["conv", "cnov"]])", "did you mean 'conv'?"},
      {R"("pattern_nodes": [["a", "A"]], "pattern_edges": [["a", "a"]])", "pattern_edges make a cycle"},
      {R"("pattern_nodes": [["a", "A"], ["b", "B"]], "pattern_edges": [["a", "b"], ["a", "b"]])",
       "two edges lead to input 0"},
      {R"("pattern_edges": [["a", "b", {"dst_inport": 1}]])", "did you mean 'dst_in_port'?"},
      {R"("pattern_edges": [["a", "b", {"dst_in_port": -1}]])", "dst_in_port must be an integer from 0 up"},
      {R"("start_node": ["a"])", "p.json: unknown field 'start_node'; did you mean 'start_nodes'?"},
      {R"("layout": "HWC")", "layout must be"},
      {R"("op_type": "N")", "the field 'op_type' is given twice"},
      {R"("params": {"k": [1, "x"]})", "the param 'k' must be"},
      {R"("priority": 1e999)", "a number is too large"},
  };
  for (const auto& [fields, message] : cases) {
    EXPECT_THAT(afterJson(cat(R"({"op_type": "M", )", fields, '}')), testing::HasSubstr(std::string(message)));
  }
  EXPECT_EQ(afterJson("[]"), "p.json: it has no plugin");
  EXPECT_THAT(afterJson(std::string(100'000, '[')), testing::HasSubstr("nests more than"));
}

TEST(Registry, ShowsWhereJsonIsBroken) {
  EXPECT_EQ(afterJson("\xEF\xBB\xBF{\r\n  \"op_type\": \"é\",\r\n  \"é\" 1\r\n}"),
            "p.json:3:7: unexpected number literal; expected ':'\n  \"é\" 1\n      ^");
}

}  // namespace
}  // namespace graphmatch
