#include "views/explorer/document.h"

#include <memory>

#include "base/log.h"
#include "base/status.h"
#include "dialect/semantics.h"
#include "ir/quantisation.h"

namespace graphmatch::explorer {
namespace {

constexpr std::string_view kMainGraphId = "graph";

std::string rangeText(const SymbolRange& range) {
  return cat('[', range.min ? cat(*range.min) : "-inf", ", ", range.max ? cat(*range.max) : "inf", ']');
}

}  // namespace

DocumentWriter::DocumentWriter(const Model& model, const ViewOptions& options, Output& out)
    : model_(model),
      drawing_(drawingOf(model.info().format)),
      python_(semanticsOf(model.graph()).traits().shownEnumPrefix),
      style_(options.style),
      edgesByUser_(drawing_.traits().hasEdgesByUser && options.edgeIds != ViewOptions::EdgeIds::Port),
      mostChannelsShown_(options.constElementCountLimit < 0 ? INT64_MAX : options.constElementCountLimit),
      out_(out),
      highlights_(options),
      attributes_(model, drawing_, options) {}

absl::Status DocumentWriter::write(const BoxIds* earlier, BoxIds* written) {
  enqueue(model_.graph(), kMainGraphId);
  for (const Graph* function : model_.functions()) {
    functionIds_.emplace(function->name(), enqueue(*function, function->name()));
  }
  const std::string& fileName = model_.info().fileName;
  put(out_, R"({"label":")", Escaped{fileName.empty() ? "model" : fileName}, R"(","graphs":[)");
  for (std::string_view separator = "\n"; !pending_.empty(); separator = ",\n") {
    const auto [graph, id] = std::move(pending_.front());
    pending_.pop_front();
    const Diagram diagram(*graph, drawing_, earlier);
    out_.write(separator);
    writeGraph(*graph, id, diagram);
    if (!written) continue;
    for (const Box& box : diagram.boxes()) (*written)[box.node].emplace_back(box.id);
  }
  out_.write("]}\n");

  const absl::Status& dataError = attributes_.firstDataError();
  if (dataError.ok() || drawing_.traits().requiresData) return dataError;
  warn("some constants are shown without their values: ", messageOf(dataError));
  return absl::OkStatus();
}

std::string DocumentWriter::enqueue(const Graph& graph, std::string_view idHint) {
  std::string id(graphIds_.claim(printable(idHint.substr(0, kLongestName))));
  pending_.emplace_back(&graph, id);
  return id;
}

/// A file may repeat a graph for each Subgraph box of it. Those are one graph, unless an edit has parted them.
std::string DocumentWriter::enqueueOnce(const Graph& graph, std::string_view idHint) {
  auto& [last, id] = subgraphsByName_[graph.name()];
  const bool repeated = last && !last->edited() && !graph.edited() && last->source() == graph.source();
  if (!repeated) id = enqueue(graph, idHint);
  last = &graph;
  return id;
}

void DocumentWriter::writeGraph(const Graph& graph, std::string_view id, const Diagram& diagram) {
  const std::unique_ptr<Namespaces> namespaces = drawing_.makeNamespaces(model_.info().dialect, style_);
  users_.assign(diagram.boxes().size(), {});
  subgraphsByName_.clear();
  put(out_, R"({"id":")", Escaped{id}, R"(","nodeLabelsToHide":[],"nodes":[)");
  for (const Box& box : diagram.boxes()) {
    put(out_, "\n", R"({"id":")", Escaped{box.id}, R"(","label":")", Escaped{drawing_.labelOf(box, style_)},
        R"(","namespace":")", Escaped{namespaces->of(box)}, "\"");
    {
      ArrayMember attrs(out_, "attrs");
      attributes_.write(box, diagram, attrs);
    }
    findEdges(box, diagram);
    writeEdges(diagram);
    if (style_ == ViewOptions::Style::Readable) writeInputPorts(box);
    writeOutputPorts(box);
    if (box.kind == Box::Kind::Call) writeLinks(box, diagram, id);
    if (const Colours* colours = highlights_.of(*box.node)) {
      put(out_, R"(,"style":{"backgroundColor":")", colours->fill, R"(","borderColor":")", colours->border,
          R"(","textColor":"#000000"})");
    }
    out_.write(box.kind == Box::Kind::Output ? "}]" : "},");
  }
  if (style_ == ViewOptions::Style::Readable) writeGroupAttributes(graph, *namespaces);
  out_.write('}');
}

void DocumentWriter::writeGroupAttributes(const Graph& graph, const Namespaces& namespaces) {
  out_.write(",\n\"groupNodeAttributes\":");
  JsonWriter json(out_);
  json.beginObject().key("").beginObject();
  for (const auto& [name, className] : namespaces.classes()) {
    if (name.empty()) json.member("class", className);
  }
  if (&graph == &model_.graph()) writeModelFacts(json);
  json.endObject();
  for (const auto& [name, className] : namespaces.classes()) {
    if (!name.empty()) json.key(name).beginObject().member("class", className).endObject();
  }
  json.endObject();
}

void DocumentWriter::writeModelFacts(JsonWriter& json) const {
  const ModelInfo& info = model_.info();
  UniqueNames keys;
  keys.reserve("class");
  const auto add = [&](std::string_view key, std::string_view text) {
    if (!text.empty()) json.member(keys.claim(printable(key)), text);
  };
  add("format", trim(cat(nameOf(info.format), ' ', info.formatVersion)));
  add("producer", info.producer);
  if (semanticsOf(info.dialect).traits().showsOpsets) {
    for (const auto& [domain, version] : info.opsets) add(trim(cat("opset ", domain)), cat(version));
  }
  for (const SymbolRange& range : info.symbols) add(range.symbol, rangeText(range));
  for (const auto& [key, text] : info.properties) add(key, text);
}

void DocumentWriter::findEdges(const Box& box, const Diagram& diagram) {
  edges_.clear();
  if (box.kind == Box::Kind::Item) addEdge(box, {box.parent, box.position, -1});
  if (box.kind != Box::Kind::Call && box.kind != Box::Kind::Output) return;
  const std::span<const Argument> arguments = box.node->arguments();
  for (int64_t i = 0; i < std::ssize(arguments); ++i) {
    if (box.kind == Box::Kind::Output && arguments[i].passing == Passing::After) continue;
    forEachLeaf(arguments[i].term, [&](const Term& leaf) {
      const int64_t source = diagram.sourceOf(leaf);
      if (source < 0) return;
      const Box& from = diagram.boxes()[source];
      const bool hasOnePort = from.value || from.graph;
      addEdge(box, {static_cast<size_t>(source), hasOnePort ? 0 : leaf.asValue()->index(), i});
    });
  }
}

/// Boxes are written in order, so a producer's users are numbered in the order of the graph.
void DocumentWriter::addEdge(const Box& box, Edge edge) {
  if (edgesByUser_) {
    Users& users = users_[edge.source];
    if (users.last == &box) return;
    users.last = &box;
    edge.sourcePort = users.count++;
  }
  edges_.push_back(edge);
}

void DocumentWriter::writeEdges(const Diagram& diagram) {
  ArrayMember edges(out_, "incomingEdges");
  for (size_t port = 0; port < edges_.size(); ++port) {
    edges.add(R"({"sourceNodeId":")", Escaped{diagram.boxes()[edges_[port].source].id}, R"(","sourceNodeOutputId":")",
              edges_[port].sourcePort, R"(","targetNodeInputId":")", port, R"("})");
  }
}

void DocumentWriter::writeInputPorts(const Box& box) {
  if (edges_.empty() || box.kind == Box::Kind::Item) return;
  const std::vector<std::string_view>& names = attributes_.argumentNames(*box.node);
  ArrayMember ports(out_, "inputsMetadata");
  for (size_t port = 0; port < edges_.size(); ++port) {
    const std::string_view name = names[edges_[port].argument];
    if (name.empty()) continue;
    ports.add(R"({"id":")", port, R"(","attrs":[{"key":"__tensor_tag","value":")", Escaped{name}, R"("}]})");
  }
}

void DocumentWriter::writeOutputPorts(const Box& box) {
  ArrayMember ports(out_, "outputsMetadata");
  const Node& node = *box.node;
  if (box.value) {
    writeOutputPort(0, box.value, ports);
  } else if (box.items) {
    const std::span<const Term> items = box.items->items();
    for (size_t i = 0; i < items.size(); ++i) {
      if (!items[i].is(Term::Kind::List)) writeOutputPort(i, node.result(items[i].asInt()), ports);
    }
  } else if (box.kind == Box::Kind::Call) {
    for (const Value* result : node.results()) writeOutputPort(result->index(), result, ports);
  } else if (box.kind == Box::Kind::Output && style_ == ViewOptions::Style::Adapter) {
    for (size_t i = 0; i < node.arguments().size(); ++i) writeOutputPort(i, node.arguments()[i].term.asValue(), ports);
  }
}

void DocumentWriter::writeOutputPort(size_t port, const Value* value, ArrayMember& ports) {
  if (!value) return;
  const auto [entry, isNew] = shapes_.try_emplace(&value->type());
  std::string& shape = entry->second;
  if (isNew) appendJsonEscaped(shape, python_.typeText(value->type(), style_));
  const bool named = drawing_.traits().namesPorts && !value->name().empty();
  if (shape.empty() && !named) return;

  ports.add(R"({"id":")", port, R"(","attrs":[)");
  if (!shape.empty()) put(out_, R"({"key":"tensor_shape","value":")", shape, named ? R"("},)" : R"("})");
  if (named) put(out_, R"({"key":"tensor_name","value":")", Escaped{value->name()}, R"("})");
  if (const Quantisation* quantisation = value->type().quantisation.get()) {
    put(out_, R"(,{"key":"quantization","value":")", Escaped{spell(*quantisation, mostChannelsShown_)}, R"("})");
  }
  out_.write("]}");
}

/// A nested graph is named by the way to it: `true_graph_0/false_graph_0`, `If_3/then_branch`.
void DocumentWriter::writeLinks(const Box& box, const Diagram& diagram, std::string_view graphId) {
  ArrayMember links(out_, "subgraphIds");
  const auto function = functionIds_.find(box.node->op());
  if (function != functionIds_.end() && !box.node->body()) links.add("\"", Escaped{function->second}, "\"");
  if (!box.node->hasSubgraphs()) return;

  const std::string outer = graphId == kMainGraphId ? "" : cat(graphId, '/');
  for (const Argument& argument : box.node->arguments()) {
    forEachLeaf(argument.term, [&](const Term& leaf) {
      if (!leaf.asGraph()) return;
      const int64_t source = diagram.sourceOf(leaf);
      const std::string_view role = argument.name.empty() ? "body" : argument.name;
      const std::string id = source >= 0 ? enqueueOnce(*leaf.asGraph(), cat(outer, diagram.boxes()[source].id))
                                         : enqueue(*leaf.asGraph(), cat(outer, box.id, '/', role));
      links.add("\"", Escaped{id}, "\"");
    });
  }
}

}  // namespace graphmatch::explorer
