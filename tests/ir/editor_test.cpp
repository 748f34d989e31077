#include "graphmatch/ir/editor.h"

#include "base/text.h"
#include "graphmatch/base/limits.h"
#include "support/graphs.h"
#include "support/inspection.h"

namespace graphmatch {
namespace {

constexpr std::string_view kEdited = R"(graph(%x: f32[2], %spare: f32[2]):
    %a = Abs(%x)
    %b = Neg(%a)
    %idle = Exp(%x)
    %c = If(%b, then=@inner, captures %a)
    return (%c)

subgraph inner(%i: f32[2], %unread: f32[2]):
    %r = Relu(%i)
    return (%r)
)";

using Arguments = std::vector<Argument>;

Argument bodyArgument(Graph& graph) { return {{}, Passing::Body, Term::graph(graph)}; }
Argument graphArgument(Graph& graph) { return Argument::keyword("graph", Term::graph(graph)); }
Argument captured(Value* value) { return {{}, Passing::Captured, Term::value(value)}; }

class EditorTest : public testing::Test {
 protected:
  static Node* node(const Graph& graph, std::string_view name) { return graph.getNodeByTensorName(name); }
  Node* node(std::string_view name) const { return node(graph, name); }
  Value* value(std::string_view name) const { return node(name)->result(); }

  /// A call of `New` with one result, `new`.
  static absl::StatusOr<Node*> insert(const Editor& into, const Arguments& arguments, Node* position = nullptr) {
    const ValueSpec result{"new"};
    return into.insert({.op = "New", .arguments = arguments, .results = {&result, 1}}, position);
  }

  /// A graph that returns its one input.
  Graph& newGraph(std::string_view name) const {
    Graph& fresh = model->createGraph(name);
    Value* input = fresh.addInput({"in"});
    fresh.setOutputs({&input, 1});
    return fresh;
  }

  std::string state() const {
    EXPECT_OK(model->verify());
    return cat(textOf(*model), model->edited() ? "edited " : "", model->nodeIdLimit());
  }

  /// The error of `edit`, which must leave the model as it was.
  template <typename Edit>
  std::string refusalOf(const Edit& edit) const {
    model->markUnedited();
    const std::string before = state();
    std::string error = errorOf(edit());
    EXPECT_EQ(state(), before) << error;
    return error;
  }

  const std::unique_ptr<Model> model = modelOf(kEdited);
  Graph& graph = model->graph();
  Graph& inner = *node("c")->subgraphs()[0];
  const Editor editor{graph};
};

#define EXPECT_REFUSED(edit, part) EXPECT_THAT(refusalOf([&] { return edit; }), testing::HasSubstr(part))

TEST_F(EditorTest, DoesWhatGraphDoes) {
  Value* weight = must(editor.addWeight("w", must(Tensor::fromInts(DType::I64, {1}, std::vector<int64_t>{7}))));
  Value* first = must(editor.addInput({"first"}, Role::Input, {}, node("x")));
  Node* added = must(insert(editor, {Argument::positional(first)}, node("b")));
  EXPECT_OK(editor.setOperand(node("b"), 0, added->result()));
  EXPECT_OK(editor.replaceAllUses(value("a"), value("x")));
  EXPECT_OK(editor.erase(node("a")));
  EXPECT_OK(editor.erase(node("spare")));
  EXPECT_OK(editor.move(node("idle"), added));
  EXPECT_OK(editor.setArguments(node("idle"), Arguments{Argument::positional(weight)}));
  EXPECT_OK(editor.setName(value("idle"), "e"));
  EXPECT_OK(editor.setName(added, "named"));
  EXPECT_OK(editor.setType(first, Type::tensor(DType::F16, Shape{3})));
  EXPECT_OK(editor.setStored(weight, {}));
  EXPECT_OK(editor.createNode("Add", {"e", "c"}, {"sum"}));
  EXPECT_OK(editor.setOutputs(std::vector{value("sum"), first}));
  EXPECT_OK(Editor(inner).setOutputs(std::vector{inner.inputs()[1]}));
  EXPECT_OK(Editor(newGraph("f")).addAsFunction());

  EXPECT_OK(model->verify());
  EXPECT_EQ(join(graph.nodes(), " ", [](const Node* call) { return call->label(); }), "e named b c sum");
  EXPECT_THAT(graph.inputs(), testing::ElementsAre(first, value("x"), weight));
  EXPECT_THAT(graph.outputs(), testing::ElementsAre(value("sum"), first));
  EXPECT_THAT(node("c")->operands(), testing::ElementsAre(value("b"), value("x")));
  EXPECT_THAT(node("b")->operands(), testing::ElementsAre(added->result()));
  EXPECT_THAT(node("e")->operands(), testing::ElementsAre(weight));
  EXPECT_EQ(first->type().toString(), "f16[3]");
  EXPECT_EQ(weight->constant(), nullptr);
  EXPECT_EQ(bodyOf(inner), "%r = Relu(%i); return (%unread)");
  EXPECT_EQ(model->functions().size(), 1);
}

TEST_F(EditorTest, RefusesWhatIsNotPartOfTheGraph) {
  const std::unique_ptr<Model> other = modelOf(kEdited);
  Node* erased = node("idle");
  graph.erase(erased);
  const ValueSpec result{"draft"};
  const std::pair<Node*, std::string_view> strangers[] = {
      {nullptr, "is null"},
      {erased, "'idle' is erased"},
      {graph.draft({.op = "Abs", .results = {&result, 1}}), "'draft' is erased or a draft"},
      {node(inner, "r"), "'r' belongs to another graph"},
      {node(other->graph(), "idle"), "'idle' belongs to another model"},
  };
  for (const auto& stranger : strangers) {
    Node* const wrongNode = stranger.first;
    Value* const wrongValue = wrongNode ? wrongNode->result() : nullptr;
    const std::string cause(stranger.second);
    SCOPED_TRACE(cause);
    EXPECT_REFUSED(editor.move(wrongNode, nullptr), cause);
    EXPECT_REFUSED(editor.erase(wrongNode), cause);
    EXPECT_REFUSED(editor.setOperand(wrongNode, 0, value("x")), cause);
    EXPECT_REFUSED(editor.setOperand(node("b"), 0, wrongValue), cause);
    EXPECT_REFUSED(editor.replaceAllUses(wrongValue, value("x")), cause);
    EXPECT_REFUSED(editor.replaceAllUses(value("b"), wrongValue), cause);
    EXPECT_REFUSED(editor.setArguments(wrongNode, {}), cause);
    EXPECT_REFUSED(editor.setOutputs(std::vector{value("c"), wrongValue}), cause);
    EXPECT_REFUSED(editor.setName(wrongNode, "n"), cause);
    EXPECT_REFUSED(editor.setName(wrongValue, "n"), cause);
    EXPECT_REFUSED(editor.setType(wrongValue, {}), cause);
    EXPECT_REFUSED(editor.setStored(wrongValue, {}), cause);
    if (!wrongNode) continue;  // As a position that is the end, and as an argument it is None.
    const Term item = Term::value(wrongValue);
    const Arguments inList = {Argument::positional(Term::list({&item, 1}))};
    EXPECT_REFUSED(insert(editor, inList), cause);
    EXPECT_REFUSED(insert(editor, {}, wrongNode), cause);
    EXPECT_REFUSED(editor.addInput({"n"}, Role::Input, {}, wrongNode), cause);
    EXPECT_REFUSED(editor.move(node("b"), wrongNode), cause);
    EXPECT_REFUSED(editor.setArguments(node("b"), inList), cause);
    EXPECT_REFUSED(editor.createNode("New", {}, {"n"}, inList), cause);
  }
  EXPECT_OK(other->verify());
  EXPECT_FALSE(other->edited());
}

TEST_F(EditorTest, RefusesAUseBeforeItsDefinition) {
  EXPECT_REFUSED(insert(editor, {Argument::positional(value("b"))}, node("b")), "'b' would be read before it is");
  EXPECT_REFUSED(editor.setOperand(node("b"), 0, value("idle")), "'idle' would be read before it is defined");
  EXPECT_REFUSED(editor.move(node("b"), node("a")), "'a' would be read before it is defined");
  EXPECT_REFUSED(editor.move(node("b"), nullptr), "'b' would be read before it is defined");
  EXPECT_REFUSED(editor.replaceAllUses(value("a"), value("idle")), "before it is defined, by 'b'");
  EXPECT_OK(editor.move(node("b"), node("c")));
  EXPECT_OK(editor.move(node("c"), graph.returnNode()));
}

TEST_F(EditorTest, RefusesACycle) {
  EXPECT_REFUSED(editor.setOperand(node("a"), 0, value("a")), "'a' would be read before it is defined");
  EXPECT_REFUSED(editor.setArguments(node("a"), Arguments{Argument::positional(value("c"))}), "'c' would be read");
  EXPECT_REFUSED(editor.replaceAllUses(value("a"), value("b")), "'b' would be read before it is defined, by 'b'");
}

TEST_F(EditorTest, RefusesToEraseWhatIsUsed) {
  EXPECT_REFUSED(editor.erase(node("b")), "'b' is still read by 'c'");
  EXPECT_REFUSED(editor.erase(node("x")), "'x' is still read by");
  EXPECT_REFUSED(editor.erase(node("c")), "'c' is still an output");
}

TEST_F(EditorTest, RefusesAWrongIndexOrPlace) {
  EXPECT_REFUSED(editor.setOperand(node("b"), 1, value("x")), "the index 1 is out of range: 'b' has 1 operand");
  EXPECT_REFUSED(editor.setOperand(node("x"), 0, value("x")), "out of range");
  EXPECT_REFUSED(editor.erase(graph.returnNode()), "the return node cannot");
  EXPECT_REFUSED(editor.move(graph.returnNode(), node("a")), "the return node cannot");
  EXPECT_REFUSED(editor.move(node("idle"), node("idle")), "cannot go before itself");
  EXPECT_REFUSED(editor.move(node("idle"), node("x")), "a call cannot go before the input 'x'");
  EXPECT_REFUSED(insert(editor, {}, node("x")), "a call cannot go before the input 'x'");
  EXPECT_REFUSED(editor.move(node("x"), node("a")), "an input cannot go before the call 'a'");
  EXPECT_REFUSED(editor.addInput({"n"}, Role::Input, {}, node("a")), "an input cannot go before the call 'a'");
  EXPECT_REFUSED(editor.setArguments(node("x"), {}), "the input 'x' takes no arguments");
  EXPECT_REFUSED(editor.addInput({"n"}, Role::Result), "the role of a result");
  EXPECT_REFUSED(editor.createNode("New", {"nope"}, {"n"}), "no value is called 'nope'");
}

TEST_F(EditorTest, RefusesAGraphThatCannotBeNested) {
  Model other;
  Graph& fresh = newGraph("fresh");
  Graph& function = newGraph("function");
  model->addFunction(function);
  EXPECT_REFUSED(insert(editor, {graphArgument(other.createGraph("g"))}), "'g' is another model's");
  EXPECT_REFUSED(insert(editor, {graphArgument(graph)}), "would hold itself");
  EXPECT_REFUSED(insert(Editor(inner), {graphArgument(graph)}), "would hold itself");
  EXPECT_REFUSED(insert(Editor(fresh), {graphArgument(graph)}), "the main one");
  EXPECT_REFUSED(insert(editor, {graphArgument(function)}), "is a function");
  EXPECT_REFUSED(insert(editor, {graphArgument(inner)}), "'inner' belongs to 'c'");
  EXPECT_REFUSED(insert(editor, {graphArgument(fresh), graphArgument(fresh)}), "passed twice");
  EXPECT_REFUSED(editor.setArguments(graph.returnNode(), Arguments{graphArgument(fresh)}), "cannot be an output");
  EXPECT_REFUSED(insert(editor, {bodyArgument(fresh)}), "the body has 1 input and 1 output, but the call 0 operands");
  EXPECT_REFUSED(insert(editor, {{{}, Passing::Body, Term()}}), "the body of a call is one graph");
  EXPECT_REFUSED(insert(editor, {graphArgument(fresh), captured(value("a")), captured(value("b"))}), "lacks an input");
  EXPECT_REFUSED(insert(editor, {captured(value("a")), Argument::positional(value("b"))}), "come last");
  EXPECT_REFUSED(insert(editor, {captured(nullptr)}), "only a value can be captured");
  EXPECT_OK(insert(editor, {Argument::positional(value("a")), bodyArgument(fresh)}));
  EXPECT_OK(model->verify());
}

TEST_F(EditorTest, BoundsTheNestingOfGraphs) {
  Graph* outermost = &newGraph("g");
  for (int depth = 1; depth < limits::kGraphNesting; ++depth) {
    Graph& around = newGraph("g");
    ASSERT_OK(insert(Editor(around), {graphArgument(*outermost)}));
    outermost = &around;
  }
  EXPECT_REFUSED(insert(Editor(inner), {graphArgument(*outermost)}), "nested more than 64 deep");
  EXPECT_OK(insert(editor, {graphArgument(*outermost)}));
}

TEST_F(EditorTest, KeepsTheInterfaceOfAGraphWhileANodeHoldsIt) {
  const Editor nested(inner);
  const std::string held = "'c' holds the graph";
  EXPECT_REFUSED(nested.addInput({"n"}), held);
  EXPECT_REFUSED(nested.addWeight("n", {}), held);
  EXPECT_REFUSED(nested.erase(node(inner, "unread")), held);
  EXPECT_REFUSED(nested.move(node(inner, "i"), nullptr), held);
  EXPECT_REFUSED(nested.setOutputs({}), held);
  EXPECT_REFUSED(nested.createNode("New", {"i"}, {"n"}), held);

  const std::span<const Argument> arguments = node("c")->arguments();
  ASSERT_OK(editor.setArguments(node("c"), {}));
  EXPECT_OK(nested.erase(node(inner, "unread")));
  EXPECT_OK(editor.setArguments(node("c"), arguments));
  EXPECT_OK(model->verify());
}

TEST_F(EditorTest, RefusesAGraphThatCannotBeAFunction) {
  Graph& function = newGraph("f");
  Graph& namesake = newGraph("f");
  Graph& nameless = newGraph("");
  ASSERT_OK(Editor(function).addAsFunction());
  EXPECT_REFUSED(Editor(function).addAsFunction(), "'f' is a function");
  EXPECT_REFUSED(Editor(namesake).addAsFunction(), "there already is a function 'f'");
  EXPECT_REFUSED(Editor(nameless).addAsFunction(), "needs a name");
  EXPECT_REFUSED(Editor(inner).addAsFunction(), "belongs to 'c'");
  EXPECT_REFUSED(editor.addAsFunction(), "the main one");
}

TEST_F(EditorTest, RefusesMalformedData) {
  const Tensor tooShort{.dtype = DType::F32, .dims = {4}, .storage = Storage::of(Bytes("1234"))};
  const std::string outside = "reaches outside its storage";
  EXPECT_REFUSED(editor.addWeight("w", tooShort), outside);
  EXPECT_REFUSED(editor.addInput({"w"}, Role::Parameter, {.tensor = &tooShort}), outside);
  EXPECT_REFUSED(editor.setStored(value("x"), {.tensor = &tooShort}), outside);
  EXPECT_REFUSED(insert(editor, {Argument::positional(Term::tensor(tooShort))}), outside);
  EXPECT_REFUSED(editor.setStored(value("x"), {.literal = Term::value(value("a"))}), "a literal cannot hold a value");

  const Term one = Term::integer(1);
  const auto listOfOne = [&](Term::ListKind kind) {
    return Arguments{Argument::positional(Term::list({&one, 1}, kind))};
  };
  EXPECT_REFUSED(insert(editor, listOfOne(Term::ListKind::Dict)), "a key without a value");
  EXPECT_REFUSED(insert(editor, listOfOne(Term::ListKind::Complex)), "two parts");
  EXPECT_REFUSED(insert(editor, listOfOne(Term::ListKind::Unknown)), "starts with an opaque");
  Term endless;
  endless = Term::list({&endless, 1});
  EXPECT_REFUSED(insert(editor, {Argument::positional(endless)}), "lists are nested more than 200 deep");

  const Type negative = Type::tensor(DType::F32, Shape{-1});
  Type strided = Type::tensor(DType::F32, Shape{2});
  strided.strides = Shape{2, 1};
  const ValueSpec result{"n"};
  const ValueSpec illTyped{"n", &negative};
  EXPECT_REFUSED(editor.addInput(illTyped), "the negative size -1");
  EXPECT_REFUSED(editor.insert({.op = "New", .results = {&illTyped, 1}}), "the negative size -1");
  EXPECT_REFUSED(editor.setType(value("x"), strided), "differ in rank");
  EXPECT_REFUSED(editor.setType(value("x"), Type::tensor(DType::F32, Shape(65, 1))), "more than 64 dimensions");
  EXPECT_REFUSED(editor.insert({}), "needs an operator");
  EXPECT_REFUSED(editor.insert({.op = "New", .source = "bytes"}), "only a reader can give a source");
  EXPECT_REFUSED(editor.insert({.op = "New", .results = {&result, 1}, .resultTree = Term::list({&one, 1})}),
                 "result tree");
  Scope scope;
  scope.parent = &scope;
  const Origin origin{&scope};
  EXPECT_REFUSED(editor.insert({.op = "New", .origin = &origin}), "modules are nested more than 200 deep");
}

TEST_F(EditorTest, CopiesTypesAndOriginsFromElsewhere) {
  const Origin* own = model->intern(Origin{.metadata = "kept"});
  graph.append({.op = "Old", .origin = own});
  EXPECT_EQ(&must(editor.insert({.op = "New", .origin = own}))->origin(), own);

  auto other = std::make_unique<Model>();
  const Scope* scope = other->intern(Scope{other->intern(Scope{.path = "a"}), "a.b"});
  const ValueSpec result{"n", other->intern(Type::tensor(DType::I8, Shape{5}))};
  const Origin* foreign = other->intern(Origin{scope, "model.py:3", "theirs"});
  const Node* added = must(editor.insert({.op = "New", .results = {&result, 1}, .origin = foreign}));
  other.reset();
  EXPECT_EQ(&added->result()->type(), model->intern(Type::tensor(DType::I8, Shape{5})));
  EXPECT_EQ(added->origin().scope, model->intern(Scope{model->intern(Scope{.path = "a"}), "a.b"}));
  EXPECT_EQ(added->origin().sourceLine, "model.py:3");
  EXPECT_EQ(added->origin().metadata, "");
}

}  // namespace
}  // namespace graphmatch
