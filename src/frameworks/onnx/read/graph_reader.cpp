#include "frameworks/onnx/read/graph_reader.h"

#include <absl/functional/function_ref.h>

#include "base/failure.h"
#include "frameworks/onnx/dialect/constant.h"
#include "frameworks/onnx/file/attribute.h"
#include "frameworks/onnx/file/node_origin.h"
#include "frameworks/onnx/file/value_info.h"
#include "frameworks/onnx/read/tensor_reader.h"

namespace graphmatch::onnx {
namespace {

using Item = ScannedGraph::Item;

class GraphReader {
 public:
  GraphReader(const ScannedGraph& scanned, Graph& graph, SourceFile& file)
      : scanned_(scanned), graph_(graph), model_(graph.model()), file_(file) {}

  /// `owner` is the node that holds the graph, if any.
  void read(const ScannedNode* owner, const ViewSet& trained) {
    indexDeclarations();
    addInputsAndWeights(owner != nullptr, trained);
    if (owner) addCaptures(owner->captures);
    for (const ScannedNode& node : scanned_.nodes) addNode(node);
    setOutputs();
    for (const Value* input : graph_.inputs()) {
      if (input->isWeight() && input->useCount() > 0) file_.usedWeights.insert(input->id());
    }
  }

  /// Reads the defaults of a function's attributes. A default that is a graph stays opaque.
  void readDefaults() {
    std::vector<Argument>& defaults = file_.defaults[graph_.name()];
    defaults.clear();
    for (const std::string_view bytes : repeatedField(scanned_.message, pb::Function::kAttributeDefaultFieldNumber)) {
      AttributeView attribute(bytes);
      if (itemOf(attribute.kind) == AttributeKind::Graph) attribute.kind = AttributeKind::Opaque;
      const auto noGraph = [&]() -> Graph& { return graph_; };
      defaults.push_back(Argument::keyword(attribute.name, termOf(attribute, file_.defaultTerms, noGraph)));
    }
  }

 private:
  void indexDeclarations() {
    for (const std::string_view message : scanned_.valueInfos) declarations_[declaredName(message)] = message;
    for (const std::vector<Item>* items : {&scanned_.outputs, &scanned_.inputs}) {
      for (const Item& item : *items) {
        if (!item.message.empty()) declarations_[item.name] = item.message;
      }
    }
  }

  ValueSpec specOf(std::string_view name) {
    if (name.empty()) return {.type = model_.intern(Type{.kind = Type::Kind::None})};
    const auto found = declarations_.find(name);
    if (found == declarations_.end()) return {name};
    return {name, model_.intern(declaredType(found->second)), found->second};
  }

  Value* valueNamed(std::string_view name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) fail("the value ", quote(name), " is used but never defined");
    return found->second;
  }

  Tensor addTensor(std::string_view message, bool sparse) {
    Tensor tensor = sparse ? readSparseTensor(message, file_) : readTensor(message, file_);
    file_.tensors[tensor.storage.get()] = {tensor, message, sparse};
    return tensor;
  }

  void addInputsAndWeights(bool nested, const ViewSet& trained) {
    ViewMap<const Item*> initializers;  // Of several with one name, the last counts.
    for (const Item& item : scanned_.initializers) {
      const bool isNew = initializers.insert_or_assign(item.name, &item).second;
      if (!isNew) file_.redefinition = cat("the initializer ", quote(item.name));
    }
    // An initializer that is also an input is a default, except where the format demands that all be listed.
    const bool overridable = nested || !file_.predates(kIrWithUnlistedWeights);
    for (const Item& input : scanned_.inputs) {
      if (const auto found = initializers.find(input.name); found != initializers.end()) {
        addWeight(*found->second, overridable, trained);
      } else {
        values_[input.name] = graph_.addInput(specOf(input.name));
      }
    }
    for (const Item& item : scanned_.initializers) {
      if (!values_.contains(item.name)) addWeight(*initializers[item.name], false, trained);
    }
  }

  void addWeight(const Item& item, bool overridable, const ViewSet& trained) {
    const Tensor tensor = inContext([&] { return cat("initializer ", quote(item.name)); },
                                    [&] { return addTensor(item.message, item.sparse); });
    ValueSpec spec = specOf(item.name);
    if (!overridable) spec.type = model_.intern(tensor.type());
    const bool constant = !overridable && !trained.contains(item.name);
    values_[item.name] = graph_.addInput(spec, Role::Parameter, {item.name, &tensor, constant});
  }

  /// Every graph of a node gets an input for each of the node's captures. One that only a sibling graph reads is not
  /// bound to its name, which may be that of a value of this graph.
  void addCaptures(const std::vector<std::string_view>& captures) {
    const ViewSet free(scanned_.freeNames.begin(), scanned_.freeNames.end());
    for (const std::string_view name : captures) {
      Value* input = graph_.addInput({name});
      if (free.contains(name)) values_[name] = input;
    }
  }

  void addNode(const ScannedNode& scanned) {
    const std::string_view message = scanned.message;
    const OperatorId id = OperatorId::ofNode(message);
    const std::string op = id.op();
    file_.operators.try_emplace(op, id);
    std::vector<Argument> arguments;
    std::vector<ValueSpec> results;
    std::vector<std::string_view> attributes;
    std::string_view name;
    for (const Field& field : Fields(message)) {
      switch (field.number) {
        case pb::Node::kInputFieldNumber:
          arguments.push_back(Argument::positional(field.bytes().empty() ? nullptr : valueNamed(field.bytes())));
          break;
        case pb::Node::kOutputFieldNumber: results.push_back(specOf(field.bytes())); break;
        case pb::Node::kAttributeFieldNumber: attributes.push_back(field.bytes()); break;
        case pb::Node::kNameFieldNumber: name = field.bytes(); break;
        default: break;
      }
    }
    TermBacking backing;
    size_t graphsRead = 0;
    const auto readNested = [&]() -> Graph& { return nestedGraph(scanned.graphs[graphsRead++], scanned); };
    for (const std::string_view bytes : attributes) {
      const AttributeView attribute(bytes);
      arguments.push_back(Argument::keyword(attribute.name, termOf(attribute, backing, readNested)));
    }
    for (const std::string_view capture : scanned.captures) {
      arguments.push_back({{}, Passing::Captured, Term::value(valueNamed(capture))});
    }
    const Node* node = graph_.append({.op = op,
                                      .name = name,
                                      .arguments = arguments,
                                      .results = results,
                                      .origin = readOrigin(message, model_),
                                      .rule = readRule(message),
                                      .source = message});
    for (Value* result : node->results()) values_[result->name()] = result;
    if (op == "Constant" && results.size() == 1 && attributes.size() == 1) storeConstant(*node, attributes.front());
  }

  void storeConstant(const Node& node, std::string_view attribute) {
    std::optional<Tensor> tensor = tensorOfConstant(node);
    if (const auto sparse = messageField(attribute, pb::Attribute::kSparseTensorFieldNumber); sparse && !tensor) {
      tensor = addTensor(*sparse, true);
    }
    if (!tensor) return;
    graph_.setStored(node.result(), {.tensor = &*tensor, .constant = true});
    graph_.setType(node.result(), tensor->type());
  }

  Term termOf(const AttributeView& attribute, TermBacking& backing, absl::FunctionRef<Graph&()> readNested) {
    if (!attribute.reference.empty()) file_.references.emplace(attribute.message, attribute.reference);
    if (attribute.kind == AttributeKind::Opaque) return Term::opaque(attribute.message);
    std::vector<Term> items;
    if (itemOf(attribute.kind) == AttributeKind::Tensor) {
      for (const std::string_view part : attribute.parts()) {
        items.push_back(Term::tensor(backing.tensors.emplace_back(addTensor(part, false))));
      }
    } else if (itemOf(attribute.kind) == AttributeKind::Graph) {
      items.resize(attribute.parts().size());
      for (Term& item : items) item = Term::graph(readNested());
    } else {
      items = literalsOf(attribute, backing.arena);
    }
    const Term term = isList(attribute.kind) ? Term::list(backing.arena.copy<Term>(items)) : items.front();
    return term.withWire(static_cast<uint16_t>(attribute.kind));
  }

  static std::vector<Term> literalsOf(const AttributeView& view, Arena& arena) {
    const auto attribute = parse<pb::Attribute>(view.message);
    const auto text = [&](std::string_view bytes) { return Term::string(arena.copy(bytes)); };
    std::vector<Term> items;
    const auto addAll = [&](const auto& values, const auto& make) {
      for (const auto& value : values) items.push_back(make(value));
    };
    switch (view.kind) {
      case AttributeKind::Float: return {Term::floating(attribute.real())};
      case AttributeKind::Int: return {Term::integer(attribute.integer())};
      case AttributeKind::String: return {text(attribute.text())};
      case AttributeKind::Floats: addAll(attribute.reals(), Term::floating); break;
      case AttributeKind::Ints: addAll(attribute.integers(), Term::integer); break;
      default: addAll(attribute.texts(), text);
    }
    return items;
  }

  Graph& nestedGraph(const ScannedGraph& scanned, const ScannedNode& owner) {
    Graph& nested = model_.createGraph(textField(scanned.message, pb::Graph::kNameFieldNumber), scanned.message);
    GraphReader(scanned, nested, file_).read(&owner, {});
    return nested;
  }

  void setOutputs() {
    std::vector<Argument> outputs;
    for (const Item& output : scanned_.outputs) {
      if (output.name.empty()) fail("a graph output has no name");
      const auto tag = static_cast<uint16_t>(outputs.size() < UINT16_MAX ? outputs.size() + 1 : 0);
      outputs.push_back(Argument::positional(Term::value(valueNamed(output.name)).withWire(tag)));
    }
    graph_.setArguments(graph_.returnNode(), outputs);
  }

  const ScannedGraph& scanned_;
  Graph& graph_;
  Model& model_;
  SourceFile& file_;
  ViewMap<std::string_view> declarations_;
  ViewMap<Value*> values_;
};

}  // namespace

void readGraph(const ScannedGraph& scanned, Graph& graph, SourceFile& file, const ViewSet& trained) {
  GraphReader reader(scanned, graph, file);
  reader.read(nullptr, trained);
  if (&graph != &graph.model().graph()) reader.readDefaults();
}

}  // namespace graphmatch::onnx
