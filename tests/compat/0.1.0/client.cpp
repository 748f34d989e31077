// A program written against release 0.1.0, which touches each of its public declarations. It is frozen: if it stops
// compiling, linking or passing, then a change has broken users' programs, and it is the change that must be mended.
#include <graphmatch/base/bytes.h>
#include <graphmatch/base/limits.h>
#include <graphmatch/base/logger.h>
#include <graphmatch/base/messages.h>
#include <graphmatch/base/output.h>
#include <graphmatch/formats/net.h>
#include <graphmatch/formats/view.h>
#include <graphmatch/graphmatch.h>
#include <graphmatch/io/io.h>
#include <graphmatch/ir/graph.h>
#include <graphmatch/ir/model.h>
#include <graphmatch/ir/node.h>
#include <graphmatch/ir/tensor.h>
#include <graphmatch/ir/term.h>
#include <graphmatch/ir/type.h>
#include <graphmatch/match/match.h>
#include <graphmatch/pattern/rule.h>
#include <graphmatch/rewrite/rewrite.h>
#include <graphmatch/rules/builtin.h>
#include <graphmatch/subgraph/plugin.h>
#include <graphmatch/subgraph/region.h>
#include <graphmatch/text/parser.h>
#include <graphmatch/version.h>

#include <cstdlib>
#include <iostream>

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace {

using namespace graphmatch;
using absl::Status;
using absl::StatusOr;
using std::optional;
using std::shared_ptr;
using std::span;
using std::string;
using std::string_view;
using std::unique_ptr;
using std::vector;
using Path = std::filesystem::path;
using Ints = vector<int64_t>;
using Strings = vector<string>;

void check(bool holds, const char* text, int line) {
  if (holds) return;
  std::cerr << "client.cpp:" << line << ": " << text << '\n';
  std::exit(1);
}

/// The functions must have exactly this signature, and the linker must find them.
template <typename Signature>
void functions(std::initializer_list<Signature*> pointers) {
  for (Signature* pointer : pointers) CHECK(pointer != nullptr);
}

template <typename Class, typename Signature>
void members(std::initializer_list<Signature Class::*> pointers) {
  for (auto pointer : pointers) CHECK(pointer != nullptr);
}

/// Whether the enumerators count up from 0.
template <typename Underlying = uint8_t, typename Enum>
constexpr bool numbered(std::initializer_list<Enum> enumerators) {
  Underlying next = 0;
  for (const Enum enumerator : enumerators) {
    if (static_cast<Underlying>(enumerator) != next++) return false;
  }
  return std::is_same_v<std::underlying_type_t<Enum>, Underlying>;
}

void enumerators() {
  static_assert(numbered<int>({LogLevel::Debug, LogLevel::Info, LogLevel::Warning, LogLevel::Error, LogLevel::Off}));
  static_assert(numbered({Format::Text, Format::Pt2, Format::Onnx, Format::Tnn, Format::Explorer, Format::Dot}));
  static_assert(numbered({Dialect::Generic, Dialect::Aten, Dialect::Onnx, Dialect::Tnn}));
  static_assert(numbered({Role::Result, Role::Input, Role::Parameter, Role::Buffer, Role::Constant, Role::Literal,
                          Role::Token, Role::Object}));
  static_assert(numbered({ResultForm::Single, ResultForm::Tuple, ResultForm::List}));
  static_assert(numbered({Node::Kind::Call, Node::Kind::Placeholder, Node::Kind::Return}));
  static_assert(numbered({Passing::Positional, Passing::Keyword, Passing::Named, Passing::Captured, Passing::Body}));
  static_assert(numbered({NearMiss::Verdict::NoMatch, NearMiss::Verdict::Refused}));
  static_assert(numbered({Layout::Nchw, Layout::Nhwc}));
  static_assert(numbered({ViewOptions::Style::Readable, ViewOptions::Style::Adapter}));
  using Edges = ViewOptions::EdgeIds;
  static_assert(numbered({Edges::Default, Edges::User, Edges::Port}));
  using K = Term::Kind;
  static_assert(numbered(
      {K::None, K::Value, K::Bool, K::Int, K::Float, K::String, K::Enum, K::List, K::Tensor, K::Graph, K::Opaque}));
  using E = Term::EnumKind;
  static_assert(numbered({E::DType, E::Layout, E::MemoryFormat, E::Device, E::Operator}));
  using L = Term::ListKind;
  static_assert(numbered({L::Plain, L::Dict, L::Complex, L::Unknown}));
  using T = Type::Kind;
  static_assert(numbered({T::Unknown, T::Tensor, T::Int, T::Float, T::Bool, T::None, T::Other}));
  using D = DType;
  static_assert(numbered({D::Unknown, D::Bool,     D::U2,         D::I2,     D::U4,         D::I4,     D::U8,
                          D::I8,      D::U16,      D::I16,        D::U32,    D::I32,        D::U64,    D::I64,
                          D::F4E2M1,  D::F8E4M3FN, D::F8E4M3FNUZ, D::F8E5M2, D::F8E5M2FNUZ, D::F8E8M0, D::F16,
                          D::BF16,    D::F32,      D::F64,        D::C32,    D::C64,        D::C128,   D::String}));
}

void constants() {
  // A limit may rise, but what a release accepted stays accepted.
  using namespace limits;
  static_assert(kGraphNesting >= 64 && kTermNesting >= 200 && kRank >= 64);
  static_assert(kNodes >= 4'000'000 && kOnnxFields >= 24'000'000 && kInflatedBytes >= 256 << 20);
  static_assert(kInflationWork >= 768 << 20 && kInflationWorkPerByte >= 16 && kInflatedJsonBytes >= 128 << 20);
  static_assert(kInflatedJsonValues >= 3'000'000 && kTnnWords >= 3'000'000 && kTnnInputs >= 100'000);
  static_assert(kArchiveEntries >= 400'000 && kMergedPrograms >= 32 && kPickleItems >= 2'000'000);
  static_assert(kPickledTensors >= 200'000 && kPickledNameLength >= 4096 && kTextModelBytes >= 384 << 20);
  static_assert(kRuleFileBytes >= 1 << 20 && kPatternCalls >= 10'000 && kPatternSinks >= 256);
  static_assert(kListItems >= 1'000'000 && kPluginJsonBytes >= 256 << 10 && kPluginPatternNodes >= 500);
  static_assert(kPluginPort >= 1'000 && kMatchSteps >= 20'000'000 && kMatchStepsPerNode >= 200);
  static_assert(kGrowthFactor >= 32 && kGrowthNodes >= 10'000 && kComputedElements >= 1LL << 31);

  string layers;
  for (const string_view layer : {LAYER_ABS,
                                  LAYER_ADD,
                                  LAYER_BATCH_NORM,
                                  LAYER_CAST,
                                  LAYER_CLIP,
                                  LAYER_CONCAT,
                                  LAYER_CONVOLUTION,
                                  LAYER_CONVOLUTION_1D,
                                  LAYER_CONVOLUTION_3D,
                                  LAYER_DECONVOLUTION,
                                  LAYER_DIV,
                                  LAYER_ELU,
                                  LAYER_ERF,
                                  LAYER_EXP,
                                  LAYER_FLATTEN,
                                  LAYER_GATHER,
                                  LAYER_GELU,
                                  LAYER_GROUP_NORM,
                                  LAYER_HARDSIGMOID,
                                  LAYER_HARDSWISH,
                                  LAYER_INNER_PRODUCT,
                                  LAYER_LAYER_NORM,
                                  LAYER_LOG,
                                  LAYER_MATMUL,
                                  LAYER_MAXIMUM,
                                  LAYER_MINIMUM,
                                  LAYER_NEG,
                                  LAYER_PAD,
                                  LAYER_PERMUTE,
                                  LAYER_POOLING,
                                  LAYER_POWER,
                                  LAYER_PRELU,
                                  LAYER_REDUCE_MAX,
                                  LAYER_REDUCE_MEAN,
                                  LAYER_REDUCE_SUM,
                                  LAYER_RELU,
                                  LAYER_RELU6,
                                  LAYER_RESHAPE,
                                  LAYER_RSQRT,
                                  LAYER_SCALE,
                                  LAYER_SHUFFLE_CHANNEL,
                                  LAYER_SIGMOID,
                                  LAYER_SOFTMAX,
                                  LAYER_SOFTPLUS,
                                  LAYER_SPLITV,
                                  LAYER_SQRT,
                                  LAYER_SQUEEZE,
                                  LAYER_STRIDED_SLICE,
                                  LAYER_SUB,
                                  LAYER_TANH,
                                  LAYER_UNSQUEEZE,
                                  LAYER_UPSAMPLE}) {
    layers.append(layer).append(" ");
  }
  CHECK(layers ==
        "Abs Add BatchNormCxx Cast Clip Concat Convolution Convolution1D Convolution3D Deconvolution Div Elu Erf Exp "
        "Flatten Gather GELU GroupNorm HardSigmoid HardSwish InnerProduct LayerNorm Log MatMul Maximum Minimum Neg Pad "
        "Permute Pooling Power PReLU ReduceMax ReduceMean ReduceSum ReLU ReLU6 Reshape Rsqrt Scale ShuffleChannel "
        "Sigmoid Softmax Softplus SplitV Sqrt Squeeze StridedSlice Sub Tanh Unsqueeze Upsample ");
  CHECK(TNN_OK.ok() && Tensor::kAll == INT64_MAX);
}

class CountingOutput : public Output {
 public:
  size_t count = 0;

 protected:
  Status drain(string_view text) override {
    count += text.size();
    return absl::OkStatus();
  }
  size_t drainMapped(const Bytes& bytes) override { return Output::drainMapped(bytes); }
};

void base() {
  functions<string_view()>({version});
  functions<string(uint64_t, string_view, string_view)>({counted});
  functions<string(string_view)>({printable, quote});
  functions<string(string_view, const vector<string_view>&)>({didYouMean});
  CHECK(counted(2, "node") == "2 nodes" && quote("a\n") == "'a\\x0a'");

  functions<StatusOr<Bytes>(const Path&, const Bytes::Screen&)>({Bytes::fromFile});
  members<Bytes, string_view() const>({&Bytes::view});
  members<Bytes, const char*() const>({&Bytes::data});
  members<Bytes, size_t() const>({&Bytes::size, &Bytes::slack});
  members<Bytes, bool() const>({&Bytes::empty});
  members<Bytes, Bytes(size_t, size_t) const>({&Bytes::slice});
  members<Bytes, optional<Bytes::FileRange>() const>({&Bytes::fileRange});
  members<Bytes, void() const>({&Bytes::releasePages});
  static_assert(std::is_same_v<Bytes::Screen, std::function<Status(string_view, uint64_t)>>);
  const Bytes::FileRange range{3, 4};
  CHECK(range.descriptor == 3 && range.offset == 4);
  CHECK(Bytes().empty() && Bytes("abc").slice(1).view() == "bc" && Bytes::fromFile("model.onnx").ok());

  members<Logger, void(LogLevel)>({&Logger::setLevel});
  members<Logger, bool(LogLevel) const>({&Logger::enabled});
  Logger& logger = Logger::instance();
  string heard;
  const Logger::Sink before = logger.setSink([&](LogLevel, string_view message) { heard += message; });
  CHECK(logger.setVerboseLevel("E"));
  logger.log(LogLevel::Warning, "dropped");
  logger.log(LogLevel::Error, "kept");
  logger.setSink(before);
  CHECK(heard == "kept");

  CountingOutput counting;
  counting.write("ab");
  counting.write('c');
  counting.stream(Bytes("d"));
  CHECK(counting.position() == 4 && counting.flush().ok() && counting.count == 4);
  StringOutput text;
  text.write("ab");
  CHECK(text.take() == "ab");
  static_assert(std::derived_from<OutputFile, Output>);
  functions<StatusOr<unique_ptr<OutputFile>>(const Path&)>({OutputFile::create});
  members<OutputFile, void(std::function<void(uint64_t)>)>({&OutputFile::onProgress});
  members<OutputFile, Status()>({&OutputFile::commit});
}

void types() {
  functions<string_view(DType)>({nameOf});
  functions<optional<DType>(string_view)>({dtypeNamed});
  functions<int(DType)>({bitsOf});
  functions<bool(DType)>({isInteger, isFloating, isComplex});

  const Dim size = Dim::symbolic("n", 5);
  CHECK(size.isSymbolic() && size.isKnown() && size.hint() == 5 && size.expression() == "n");
  CHECK(size == Dim::symbolic("n") && Dim(3).isStatic() && Dim(3).size() == 3 && Dim().toString() == "?");

  static_assert(std::is_same_v<Shape, vector<Dim>>);
  const Type type{Type::Kind::Tensor, DType::F32, Shape{2}, Shape{1}, 3, "cpu", "sparse_coo", true, 4, "text"};
  CHECK(type.kind == Type::Kind::Tensor && type.dtype == DType::F32 && type.shape == Shape{2});
  CHECK(type.strides == Shape{1} && type.storageOffset == 3 && type.device == "cpu" && type.layout == "sparse_coo");
  CHECK(type.requiresGrad && type.scalar == 4 && type.description == "text");
  CHECK(type.isTensor() && !type.isScalar() && type != Type());
  CHECK(Type::tensor(DType::F32, Shape{1, size}).toString() == "f32[1, \"n\"]");
}

class Zeros : public Storage {
 public:
  uint64_t size() const override { return 12; }
  StatusOr<Bytes> read(uint64_t count) const override { return Bytes(string(count, '\0')); }
};

void tensors() {
  functions<shared_ptr<const Storage>(Bytes)>({Storage::of});
  functions<shared_ptr<const Storage>(uint64_t, std::function<StatusOr<Bytes>()>)>({Storage::deferred});
  functions<StatusOr<Tensor>(DType, Ints, span<const double>)>({Tensor::fromDoubles});
  functions<StatusOr<Tensor>(DType, Ints, span<const int64_t>)>({Tensor::fromInts});
  const Tensor tensor{DType::I32, {2}, {1}, 1, std::make_shared<Zeros>()};
  CHECK(tensor.dtype == DType::I32 && tensor.dims == Ints{2} && tensor.strides == Ints{1} && tensor.offset == 1);
  CHECK(tensor.storage && tensor.validate().ok() && tensor.elementCount() == 2 && tensor.byteSize() == 8);
  CHECK(tensor.type().toString() == "i32[2]" && tensor.packedBytes()->size() == 8);
  CHECK(*tensor.toInts() == Ints{0, 0} && tensor.toInts(1)->size() == 1);
  CHECK(*tensor.toDoubles() == vector{0.0, 0.0} && tensor.toDoubles(1)->size() == 1);
}

void terms() {
  functions<Term(Value*)>({Term::value});
  functions<Term(bool)>({Term::boolean});
  functions<Term(int64_t)>({Term::integer});
  functions<Term(double)>({Term::floating});
  functions<Term(string_view)>({Term::string, Term::opaque});
  functions<Term(Term::EnumKind, string_view)>({Term::enumerator});
  functions<Term(DType)>({Term::dtype});
  functions<Term(span<const Term>, Term::ListKind)>({Term::list});
  functions<Term(const Tensor&)>({Term::tensor});
  functions<Term(Graph&)>({Term::graph});
  members<Term, Term::Kind() const>({&Term::kind});
  members<Term, bool(Term::Kind) const>({&Term::is});
  members<Term, bool() const>({&Term::isNone, &Term::isNumber, &Term::isNumberOrBool, &Term::asBool});
  members<Term, Value*() const>({&Term::asValue});
  members<Term, Graph*() const>({&Term::asGraph});
  members<Term, const Tensor*() const>({&Term::asTensor});
  members<Term, int64_t() const>({&Term::asInt});
  members<Term, double() const>({&Term::asFloat});
  members<Term, string_view() const>({&Term::text});
  members<Term, span<const Term>() const>({&Term::items});
  members<Term, Term::EnumKind() const>({&Term::enumKind});
  members<Term, Term::ListKind() const>({&Term::listKind});
  members<Term, uint16_t() const>({&Term::wire});
  members<Term, Term(uint16_t) const>({&Term::withWire});
  functions<Argument(Term)>({Argument::positional});
  functions<Argument(Value*)>({Argument::positional});
  functions<Argument(string_view, Term)>({Argument::keyword});

  const vector<Term> items = {Term::integer(1), Term::integer(2), Term()};
  const Argument argument{"axes", Passing::Keyword, Term::list(items)};
  CHECK(argument.name == "axes" && argument.passing == Passing::Keyword && argument.term == Term::list(items));
  int64_t sum = 0;
  forEachLeaf(argument.term, [&](const Term& leaf) { sum += leaf.asInt(); });
  CHECK(sum == 3 && toText(argument.term) == "[1, 2, none]");
}

void nodes() {
  members<Use, Node*() const>({&Use::user});
  members<Use, Value*() const>({&Use::value});
  members<Use, size_t() const>({&Use::index});
  members<Use, Use*() const>({&Use::next});

  members<Value, uint32_t() const>({&Value::id});
  members<Value, string_view() const>({&Value::name, &Value::source});
  members<Value, const Type&() const>({&Value::type});
  members<Value, Role() const>({&Value::role});
  members<Value, bool() const>({&Value::isWeight, &Value::edited});
  members<Value, Node*() const>({&Value::producer});
  members<Value, size_t() const>({&Value::index, &Value::useCount});
  members<Value, LinkedRange<Use>() const>({&Value::uses});
  members<Value, const Stored&() const>({&Value::stored});
  members<Value, const Tensor*() const>({&Value::constant});

  members<Node, uint32_t() const>({&Node::id, &Node::opId});
  members<Node, Node::Kind() const>({&Node::kind});
  members<Node, bool() const>({&Node::isCall, &Node::hasSubgraphs, &Node::attached, &Node::edited});
  members<Node, Graph&() const>({&Node::graph});
  members<Node, string_view() const>({&Node::op, &Node::name, &Node::label, &Node::rule, &Node::source});
  members<Node, span<const Argument>() const>({&Node::arguments});
  members<Node, const Term*(string_view) const>({&Node::argument});
  members<Node, span<Value* const>() const>({&Node::operands, &Node::results});
  members<Node, Use&(size_t) const>({&Node::use});
  members<Node, Value*(size_t) const>({&Node::result});
  members<Node, ResultForm() const>({&Node::resultForm});
  members<Node, const Term*() const>({&Node::resultTree});
  members<Node, vector<Graph*>() const>({&Node::subgraphs});
  members<Node, Graph*() const>({&Node::body});
  members<Node, const Origin&() const>({&Node::origin});
  members<Node, Node*() const>({&Node::previous, &Node::next});
  members<Node, uint64_t() const>({&Node::order});
  functions<bool(const Node*, const Node*)>({precedes});
  static_assert(std::forward_iterator<LinkedRange<Node>::Iterator>);
  CHECK(LinkedRange<Node>(nullptr).begin() == LinkedRange<Node>(nullptr).end());

  const Scope root;
  const Scope scope{&root, "path", "class", "call"};
  CHECK(scope.parent == &root && scope.path == "path" && scope.className == "class" && scope.call == "call");
  const Origin origin{&scope, "line", "metadata"};
  CHECK(origin.scope == &scope && origin.sourceLine == "line" && origin.metadata == "metadata");
  const Tensor tensor;
  const Stored stored{"key", &tensor, true, Term::integer(1)};
  CHECK(stored.key == "key" && stored.tensor == &tensor && stored.constant && stored.literal.asInt() == 1);
}

void graphs() {
  members<Graph, Model&() const>({&Graph::model});
  members<Graph, Node*() const>({&Graph::owner, &Graph::firstNode, &Graph::lastNode, &Graph::returnNode});
  members<Graph, string_view() const>({&Graph::name, &Graph::source});
  members<Graph, LinkedRange<Node>() const>({&Graph::nodes});
  members<Graph, size_t() const>({&Graph::size});
  members<Graph, vector<Value*>() const>({&Graph::inputs});
  members<Graph, span<Value* const>() const>({&Graph::outputs});
  members<Graph, bool() const>({&Graph::edited});
  members<Graph, Node*(const NodeSpec&)>({&Graph::draft, &Graph::append});
  members<Graph, Value*(const ValueSpec&, Role, const Stored&)>({&Graph::draftInput, &Graph::addInput});
  members<Graph, void(Node*, Node*)>({&Graph::insert, &Graph::move});
  members<Graph, Value*(string_view, const Tensor&)>({&Graph::addWeight});
  members<Graph, void(Node*)>({&Graph::erase});
  members<Graph, void(Use&, Value*)>({&Graph::setOperand});
  members<Graph, void(Value*, Value*)>({&Graph::replaceAllUses});
  members<Graph, void(Node*, span<const Argument>)>({&Graph::setArguments});
  members<Graph, void(span<Value* const>)>({&Graph::setOutputs});
  members<Graph, void(Value*, string_view)>({&Graph::setName});
  members<Graph, void(Node*, string_view)>({&Graph::setName});
  members<Graph, void(Value*, const Type&)>({&Graph::setType});
  members<Graph, void(Value*, const Stored&)>({&Graph::setStored});
  members<Graph, Status() const>({&Graph::verify});
  members<Graph, Node*(string_view)>({&Graph::getNodeOrCreatePlaceHolder});
  members<Graph, Node*(string_view) const>({&Graph::getNodeByTensorName});
  members<Graph, Status(string_view, const Strings&, const Strings&, const vector<Argument>&)>({&Graph::createNode});
  members<Graph, Status(string_view)>({&Graph::markOutput});
  members<Graph, StatusOr<size_t>(const Graph&, const Graph::Generator&)>({&Graph::rewrite});
  members<Graph, StatusOr<size_t>(const shared_ptr<Graph>&, const Graph::Generator&)>({&Graph::rewrite});
  members<Graph, StatusOr<size_t>(const Graph*, const Graph::Generator&)>({&Graph::rewrite});
  members<Graph, Status(std::ostream&) const>({&Graph::dump});
  members<Graph, Status(const NetStructure*, const NetResource*)>({&Graph::fromInterpreted});
  members<Graph, Status(NetStructure*, NetResource*) const>({&Graph::toInterpreted});
  functions<vector<Graph*>(const Graph&, bool)>({graphsWithin});
  static_assert(std::is_same_v<Graph::Generator, std::function<shared_ptr<Graph>(shared_ptr<AnchorGraph>)>>);

  Graph graph;
  const ValueSpec result{"y", graph.model().intern(Type()), "bytes"};
  CHECK(result.name == "y" && result.type && result.source == "bytes");
  const vector<Argument> arguments = {Argument::positional(graph.addInput({"x"}))};
  const Origin* origin = graph.model().intern(Origin());
  const NodeSpec spec{"Neg", "neg", arguments, {&result, 1}, ResultForm::List, Term(), origin, "rule", "bytes"};
  CHECK(spec.op == "Neg" && spec.name == "neg" && spec.arguments.size() == 1 && spec.results.size() == 1);
  CHECK(spec.form == ResultForm::List && spec.resultTree.isNone() && spec.origin == origin);
  CHECK(spec.rule == "rule" && spec.source == "bytes");
  graph.insert(graph.draft(spec));
  graph.insert(graph.draftInput({"z"})->producer());
  CHECK(graph.createNode("Add", {"y", "z"}, {"sum"}).ok() && graph.verify().ok() && graphsWithin(graph).size() == 1);
  string names;
  for (const Node* node : graph.nodes()) names += node->result()->name();
  CHECK(names == "ysum");
}

class Notes : public Envelope {};

void models() {
  functions<string_view(Format)>({nameOf});
  functions<string_view(Dialect)>({nameOf});
  members<Model, Graph&() const>({&Model::graph});
  members<Model, ModelInfo&()>({&Model::info});
  members<Model, const ModelInfo&() const>({&Model::info});
  members<Model, Graph&(string_view, string_view)>({&Model::createGraph});
  members<Model, const vector<Graph*>&() const>({&Model::functions});
  members<Model, void(Graph&)>({&Model::addFunction});
  members<Model, vector<Graph*>(bool) const>({&Model::graphs});
  members<Model, size_t() const>({&Model::nodeCount, &Model::nodeIdLimit, &Model::valueIdLimit, &Model::opIdLimit});
  members<Model, string_view(uint32_t) const>({&Model::opName});
  members<Model, bool(uint32_t) const>({&Model::mayHaveOp});
  members<Model, string_view(string_view)>({&Model::intern, &Model::freshName});
  members<Model, const Type*(const Type&)>({&Model::intern});
  members<Model, const Scope*(const Scope&)>({&Model::intern});
  members<Model, const Origin*(const Origin&)>({&Model::intern});
  members<Model, string_view(Bytes)>({&Model::keep});
  members<Model, void()>({&Model::markUnedited});
  members<Model, bool() const>({&Model::edited});
  members<Model, Status() const>({&Model::verify});

  Model model;
  model.setEnvelope(std::make_unique<Notes>());
  model.addFunction(model.createGraph("f"));
  CHECK(model.envelope<Notes>() && model.graphs().size() == 2);

  const SymbolRange range{"n", 1, 2};
  CHECK(range.symbol == "n" && range.min == 1 && range.max == 2);
  const ModelInfo info{Format::Onnx, Dialect::Tnn, "file", "IR 8", "producer", {{"", 17}}, true, {range}, {{"k", "v"}}};
  CHECK(info.format == Format::Onnx && info.dialect == Dialect::Tnn && info.fileName == "file");
  CHECK(info.formatVersion == "IR 8" && info.producer == "producer" && info.opsets.at("") == 17 && info.functional);
  CHECK(info.symbols.size() == 1 && info.properties.at(0).second == "v");
}

void hostNetworks() {
  const LayerParam param{"axis", LayerParam::Content(int64_t{1})};
  CHECK(param.name == "axis" && std::get<int64_t>(param.value) == 1);
  const LayerInfo layer{"Custom", "layer", {"x"}, {"y"}, {param}};
  CHECK(layer.type == "Custom" && layer.name == "layer" && layer.inputs == Strings{"x"});
  CHECK(layer.outputs == Strings{"y"} && layer.params.at(0) == param);
  const NetStructure net{{{"x", {1, 2}}}, {{"x", DType::F32}}, {"y"}, {layer}};
  CHECK(net.inputs_shape_map.at("x") == Ints{1, 2} && net.input_data_type_map.at("x") == DType::F32);
  CHECK(net.outputs.contains("y") && net.layers.at(0) == layer);
  const Tensor one = *Tensor::fromInts(DType::I32, {1}, Ints{1});
  const NetResource resource{{{"layer", LayerResource{{"bias", one}}}}, {{"table", one}}};
  CHECK(resource.resource_map.at("layer").contains("bias") && resource.constant_map.contains("table"));

  Graph graph;
  NetStructure back;
  CHECK(graph.fromInterpreted(&net, &resource) == TNN_OK && graph.toInterpreted(&back, nullptr).ok() && back == net);
}

void files() {
  using Loaded = StatusOr<unique_ptr<Model>>;
  functions<Loaded(const Path&, const LoadOptions&)>({loadModel});
  functions<Loaded(const Bytes&, const Path&, const LoadOptions&)>({loadModel});
  functions<StatusOr<Format>(string_view)>({formatNamed});
  functions<StatusOr<Format>(const Model&, const Path&, optional<Format>)>({formatToSave});
  functions<Status(const Model&, const Path&, const SaveOptions&)>({saveModel});
  functions<StatusOr<string>(const Model&, Format, const SaveOptions&)>({saveToString});
  members<ExplorerDiff, void(span<const Node* const>, span<const Node* const>)>({&ExplorerDiff::record});
  members<ExplorerDiff, Status(const Path&) const>({&ExplorerDiff::write});
  members<ExplorerDiff, StatusOr<vector<unique_ptr<OutputFile>>>(const Path&) const>({&ExplorerDiff::stage});

  const LoadOptions load{"model"};
  CHECK(load.program == "model" && loadModel("merged.pt2", load).ok());
  const ViewOptions view{ViewOptions::Style::Adapter, ViewOptions::EdgeIds::Port, 3, {{}, {}}, true};
  CHECK(view.style == ViewOptions::Style::Adapter && view.edgeIds == ViewOptions::EdgeIds::Port);
  CHECK(view.constElementCountLimit == 3 && view.highlights.size() == 2 && view.highlightNew);
  const SaveOptions save{Format::Dot, view, true, [](uint64_t, uint64_t) {}};
  CHECK(save.format == Format::Dot && save.view.highlightNew && save.forceReencode && save.progress);

  const Loaded model = loadModel("merged.onnx");
  CHECK(model.ok() && *formatToSave(**model, "a.dot") == Format::Dot && saveModel(**model, "/dev/null").ok());
  CHECK(loadModel(Bytes(*saveToString(**model, Format::Onnx)), "again.onnx").ok());
  const ExplorerDiff plain(**model);
  const ExplorerDiff styled(**model, view);
  CHECK(summarize(**model).toText().starts_with("merged.onnx") && summarize(**model).toJson().starts_with("{"));

  const ModelSummary::Port port{"name", "type", "role"};
  CHECK(port.name == "name" && port.type == "type" && port.role == "role");
  const ModelSummary::Weights weights{DType::F16, 1, 2, 3};
  CHECK(weights.dtype == DType::F16 && weights.tensors == 1 && weights.elements == 2 && weights.bytes == 3);
  const ModelSummary::OperatorCount count{"Relu", 2};
  CHECK(count.op == "Relu" && count.count == 2);
  const ModelSummary summary{{Format::Pt2}, {port}, {port, port}, weights, {weights}, {count}, 4, 5, 6};
  CHECK(summary.info.format == Format::Pt2 && summary.inputs.size() == 1 && summary.outputs.size() == 2);
  CHECK(summary.weights.bytes == 3 && summary.weightsByDType.size() == 1 && summary.operators.size() == 1);
  CHECK(summary.nodes == 4 && summary.nestedGraphs == 5 && summary.functions == 6);
}

class OwnParser : public Parser {
 public:
  bool parse() { return keep(std::make_unique<Model>()); }
};

void parsers() {
  using Rules = StatusOr<vector<Rule>>;
  functions<Rules(string_view, string_view)>({parseRules});
  functions<Rules(const Path&)>({loadRules});
  functions<Rules(string_view)>({builtinRules});
  functions<StatusOr<string>(string_view)>({builtinRuleText});
  functions<vector<BuiltinRuleSet>()>({builtinRuleSets});
  functions<string(const Graph&)>({toText});
  functions<string(const Term&)>({toText});
  functions<StatusOr<Rule>(const Graph&, string)>({Rule::fromGraph});
  members<Rule, const string&() const>({&Rule::name});
  members<Rule, string() const>({&Rule::operatorName});
  members<Rule, optional<Dialect>() const>({&Rule::dialect});
  members<Rule, bool() const>({&Rule::isBare});
  members<Rule, const RuleData&() const>({&Rule::data});
  static_assert(std::is_constructible_v<Rule, shared_ptr<const RuleData>>);

  const BuiltinRuleSet set{"name", "summary"};
  CHECK(set.name == "name" && set.summary == "summary");
  for (const char* name : {"cleanup", "fold_batch_norm", "rms_norm", "layer_norm", "gelu", "silu", "hardswish",
                           "attention", "all", "onnxruntime", "tnn"}) {
    CHECK(builtinRuleText(name).ok());
  }

  TextGraphParser columns;
  CHECK(columns.parseFromString("Neg") && columns.parseFromString(Strings{"Neg", "Abs"}) && columns.status().ok());
  GraphRegistry registry;
  CHECK(registry.registerGraph("both", columns.getGraph()).ok() && registry.getGraph("both"));
  GraphParser ssa(&registry);
  CHECK(ssa.parseFromString("graph(%x):\n  return (both(%x))") && ssa.getGraph()->size() == 2);
  CHECK(!GraphParser().getGraph() && OwnParser().parse() && Rule::fromGraph(*ssa.getGraph())->name() == "pattern");
}

void matching() {
  functions<StatusOr<MatchResult>(const Model&, const vector<Rule>&, const MatchOptions&)>({findMatches});
  using A = AnchorGraph;
  static_assert(std::is_constructible_v<A, const Match&>);
  members<A, const string&() const>({&A::rule});
  members<A, Graph&() const>({&A::graph});
  members<A, const vector<Node*>&() const>({&A::nodes});
  members<A, const vector<Value*>&() const>({&A::inputs, &A::outputs});
  members<A, vector<Value*>() const>({&A::otherInputs});
  members<A, const vector<std::pair<string, Term>>&() const>({&A::bindings});
  members<A, const vector<std::pair<string, Node*>>&() const>({&A::labels});
  members<A, Node*(string_view) const>({&A::getNodeByTensorName});
  members<A, Node*(size_t) const>({&A::nodeOfCall});

  const NearMiss miss{NearMiss::Verdict::Refused, "rule", "file", 1, 2, "cause", "expected", "found", 3, {"node"}};
  CHECK(miss.verdict == NearMiss::Verdict::Refused && miss.rule == "rule" && miss.file == "file" && miss.line == 1);
  CHECK(miss.column == 2 && miss.cause == "cause" && miss.expected == "expected" && miss.found == "found");
  CHECK(miss.matchedCalls == 3 && miss.nodes == Strings{"node"} && miss.toString().starts_with("file:1:2: "));
  const MatchOptions options{true, false, 7};
  CHECK(options.explain && !options.overlapping && options.maxSteps == 7);

  const auto model = loadModel("model.pt2");
  const MatchResult result{findMatches(**model, *parseRules("batch_norm\nrelu"))->matches, {miss}};
  CHECK(result.matches.size() == 2 && result.nearMisses.size() == 1);
}

void rewriting() {
  functions<StatusOr<RewriteReport>(Model&, const vector<Rule>&, const RewriteOptions&)>({applyRules});
  const RewriteOptions options{1, 2, true, "op", [](span<const Node* const>, span<const Node* const>) {}};
  CHECK(options.maxRounds == 1 && options.maxSteps == 2 && options.explain && options.op == "op" && options.onRewrite);
  const RewriteReport::RuleCounts counts{"name", 1, 2};
  CHECK(counts.name == "name" && counts.applied == 1 && counts.refused == 2);
  const RewriteReport report{{counts}, 3, 4, {NearMiss()}};
  CHECK(report.rules.size() == 1 && report.nodesBefore == 3 && report.nodesAfter == 4 && report.nearMisses.size() == 1);

  CHECK(applyRules(**loadModel("model.pt2"), *loadRules("all.rules"))->nodesAfter == 7);
}

void regions() {
  using Regions = StatusOr<vector<Region>>;
  functions<Regions(const Model&, const Bounds&)>({findRegions});
  functions<Regions(const Model&, string_view)>({findModuleRegions});
  functions<Regions(const Model&, const vector<Rule>&)>({findPatternRegions});
  functions<StatusOr<vector<Node*>>(const vector<Region>&, string_view, Layout)>({mergeRegions});
  functions<StatusOr<Region>(Model&, const Bounds&)>({extractRegion});
  members<Region, string() const>({&Region::toString});
  const Region region{{nullptr}, {nullptr, nullptr}, {}, {Argument()}};
  CHECK(region.members.size() == 1 && region.inputs.size() == 2 && region.outputs.empty());
  CHECK(region.parameters.size() == 1);
  const Bounds bounds{{"conv2d"}, {"relu"}};
  CHECK(bounds.starts == Strings{"conv2d"} && bounds.ends == Strings{"relu"});

  const auto model = loadModel("model.pt2");
  CHECK(mergeRegions(*findRegions(**model, bounds), "Stem")->at(0)->body()->size() == 3);
}

class Block : public ParserOp {
 public:
  static constexpr string_view opType = "Block";
  static inline const vector<PatternNode> patternNodes = {{"conv", "Conv"}, {"act", "Relu"}};
  static inline const vector<PatternEdge> patternEdges = {{"conv", "act"}};

  Block(string_view framework, const OpInfos& opInfos) : ParserOp(framework, opInfos) {
    params["framework"] = string(framework);
    constants["filter"] = opInfos.at("conv").constants.at("W");
  }
  StatusOr<vector<Type>> inferShape(const vector<Type>& inputs) override { return ParserOp::inferShape(inputs); }
  Status nchwToNhwc() override { return ParserOp::nchwToNhwc(); }
  Status multiBatchTransform(int64_t from, int64_t to) override { return ParserOp::multiBatchTransform(from, to); }
};

void plugins() {
  static_assert(std::is_same_v<decltype(graphmatchRegisterPlugins), void(PluginRegistry&)>);
  static_assert(std::is_same_v<Param, std::variant<bool, int64_t, double, string, Ints, vector<double>, Strings>>);
  static_assert(std::is_same_v<Param, LayerParam::Content>);
  members<PluginRegistry, void(Plugin)>({&PluginRegistry::add});
  members<PluginRegistry, Status(const Path&)>({&PluginRegistry::load});
  members<PluginRegistry, Status(string_view, string_view)>({&PluginRegistry::addJson});
  members<PluginRegistry, StatusOr<vector<PluginReport>>(Model&, const PluginOptions&) const>({&PluginRegistry::apply});

  OrderedDict<Param> dict;
  dict.append("a", true);
  dict["b"] = 0.5;
  const OrderedDict<Param>::Entry first = *dict.begin();
  CHECK(first.first == "a" && dict.size() == 2 && dict.end() - dict.begin() == 2);
  CHECK(!dict.find("c") && dict.at(1) == dict.at("b"));
  const OpInfo info{nullptr, dict, {}};
  CHECK(!info.node && info.attributes.size() == 2 && info.constants.size() == 0);
  const PatternNode node{"nickname", "type"};
  CHECK(node.nickname == "nickname" && node.opType == "type");
  const PatternEdge edge{"a", "b", 1, 2};
  CHECK(edge.src == "a" && edge.dst == "b" && edge.srcOutPort == 1 && edge.dstInPort == 2);
  const Plugin::Factory create = [](string_view, const OpInfos&) { return std::make_unique<ParserOp>(); };
  using Names = Plugin::Names;
  const Plugin plugin{"Op", Names{"a"}, Layout::Nhwc, Names{"s"}, Names{"e"}, vector{node}, vector{edge}, 3, create};
  CHECK(plugin.opType == "Op" && plugin.alias == Names{"a"} && plugin.layout == Layout::Nhwc);
  CHECK(plugin.startNodes == Names{"s"} && plugin.endNodes == Names{"e"} && plugin.patternNodes && plugin.patternEdges);
  CHECK(plugin.priority == 3 && plugin.create);
  const PluginOptions options{Layout::Nhwc, 4};
  CHECK(options.layout == Layout::Nhwc && options.batch == 4);
  const PluginReport report{"Op", {Region()}, {nullptr, nullptr}};
  CHECK(report.opType == "Op" && report.regions.size() == 1 && report.operators.size() == 2);

  PluginRegistry registry;
  registry.add<Block>(1);
  CHECK(registry.addJson(R"({"op_type": "Sigmoid"})").ok() && registry.validate().ok());
  const auto model = loadModel("model.onnx");
  CHECK(registry.apply(**model)->at(0).operators.at(0)->argument("framework")->text() == "ONNX");
}

}  // namespace

// It runs in the folder that holds this file.
int main() {
  for (const auto part : {enumerators, constants, base, types, tensors, terms, nodes, graphs, models, hostNetworks,
                          files, parsers, matching, rewriting, regions, plugins}) {
    part();
  }
}
