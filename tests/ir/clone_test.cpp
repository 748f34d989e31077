#include <thread>

#include "base/text.h"
#include "graphmatch/io/io.h"
#include "support/graphs.h"
#include "support/inspection.h"

// What a clone saves as, in each format, is tested in tests/conformance.
namespace graphmatch {
namespace {

constexpr std::string_view kCloned = R"(graph(%x: f32[2], const %w: f32[2] = [1, 2]):
    %a = Abs(%x)
    %b = Concat([%a, %w, %x], axis=0)
    %idle = Exp(%x)
    %c = If(%b, then=@inner, captures %x)
    return (%c)

subgraph inner(%i: f32[2]):
    return (Relu(%i))

function local.F(%v):
    return (Neg(%v))
)";

std::string usersOf(const Value& value) {
  return join(value.uses(), " ", [](const Use* use) { return cat(use->user()->id(), '.', use->index()); });
}

TEST(Clone, HasTheSameIdsAndNothingOfTheOriginalsStructure) {
  const std::unique_ptr<Model> original = modelOf(kCloned);
  Graph& graph = original->graph();
  graph.erase(graph.getNodeByTensorName("idle"));
  graph.setOperand(graph.getNodeByTensorName("b")->use(0), graph.inputs()[0]);
  const std::unique_ptr<Model> clone = original->clone();
  ASSERT_OK(clone->verify());
  EXPECT_EQ(textOf(*clone), textOf(*original));
  ASSERT_EQ(clone->nodeIdLimit(), original->nodeIdLimit());
  ASSERT_EQ(clone->valueIdLimit(), original->valueIdLimit());
  for (size_t id = 0; id < clone->nodeIdLimit(); ++id) {
    const Node& twin = *clone->nodeWithId(id);
    const Node& node = *original->nodeWithId(id);
    EXPECT_EQ(&twin.graph().model(), clone.get());
    EXPECT_EQ(twin.op(), node.op());
    EXPECT_EQ(twin.attached(), node.attached());
    EXPECT_EQ(twin.edited(), node.edited());
    for (const Value* operand : twin.operands()) EXPECT_EQ(operand, clone->valueWithId(operand->id()));
    for (const Graph* nested : twin.subgraphs()) EXPECT_EQ(nested->owner(), &twin);
  }
  for (size_t id = 0; id < clone->valueIdLimit(); ++id)
    EXPECT_EQ(usersOf(*clone->valueWithId(id)), usersOf(*original->valueWithId(id)));
  EXPECT_EQ(clone->nodeWithId(clone->nodeIdLimit()), nullptr);
  EXPECT_EQ(clone->valueWithId(clone->valueIdLimit()), nullptr);
}

TEST(Clone, IsEditedApartAndOutlivesItsAncestors) {
  std::unique_ptr<Model> model = modelOf(kCloned);
  for (int generation = 0; generation < 3; ++generation) {
    const std::string before = textOf(*model);
    std::unique_ptr<Model> clone = model->clone();
    Graph& graph = clone->graph();
    Value* input = graph.addInput({clone->freshName("x"), clone->intern(Type::tensor(DType::I8, Shape{generation}))});
    graph.setOperand(graph.getNodeByTensorName("b")->use(generation), input);
    EXPECT_EQ(textOf(*model), before);
    model = std::move(clone);
  }
  EXPECT_THAT(textOf(*model), testing::HasSubstr("%x_1: i8[0], %x_2: i8[1], %x_3: i8[2]"));
  EXPECT_THAT(textOf(*model), testing::HasSubstr("Concat([%x_1, %x_2, %x_3], axis=0)"));
}

TEST(Clone, SharesWeightsAndWhatIsInterned) {
  Model original;
  const auto unreadable = [] { return absl::StatusOr<Bytes>(absl::InternalError("read")); };
  const Tensor huge{.dtype = DType::U8, .dims = {1LL << 40}, .storage = Storage::deferred(1LL << 40, unreadable)};
  const Value* weight = original.graph().addWeight("w", huge);
  const Scope* scope = original.intern(Scope{.path = "block"});
  const std::unique_ptr<Model> clone = original.clone();
  EXPECT_EQ(clone->valueWithId(weight->id())->constant()->storage, huge.storage);
  EXPECT_EQ(clone->intern(huge.type()), &weight->type());
  EXPECT_EQ(clone->intern(Scope{.path = "block"}), scope);
}

TEST(Clone, OfAGraphThatStandsAloneGoesOnBuilding) {
  auto graph = std::make_unique<Graph>();
  graph->getNodeOrCreatePlaceHolder("x");
  ASSERT_OK(graph->createNode("Abs", {"x"}, {"a"}));
  const std::unique_ptr<Model> clone = graph->model().clone();
  graph.reset();
  ASSERT_OK(clone->graph().createNode("Neg", {"a"}, {"b"}));
  EXPECT_EQ(bodyOf(clone->graph()), "%a = Abs(%x); %b = Neg(%a); return (%b)");
}

TEST(Clone, MayGoToAnotherThread) {
  std::unique_ptr<Model> models[4];
  models[0] = must(loadModel(projectFile("tests/fixtures/pt2/raw/preserved.pt2")));
  for (size_t i = 1; i < std::size(models); ++i) models[i] = models[0]->clone();
  const std::vector<Rule> rules = rulesOf("graph(%x):\n return (relu(%x))\nreplace:\n return (sigmoid(%x))");
  std::string saved[std::size(models)];
  std::vector<std::thread> threads;
  threads.reserve(std::size(models));
  for (size_t i = 0; i < std::size(models); ++i) {
    threads.emplace_back([&, i] {
      EXPECT_OK(applyRules(*models[i], rules));
      saved[i] = saveToString(*models[i], Format::Pt2, {.forceReencode = true}).value_or("");
      models[i].reset();
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(saved[0], testing::HasSubstr("aten.sigmoid"));
  for (const std::string& bytes : saved) EXPECT_TRUE(bytes == saved[0]);
}

}  // namespace
}  // namespace graphmatch
