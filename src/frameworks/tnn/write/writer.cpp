#include <algorithm>
#include <ostream>
#include <set>

#include "base/log.h"
#include "base/status.h"
#include "frameworks/tnn/file/envelope.h"
#include "frameworks/tnn/file/tokens.h"
#include "frameworks/tnn/tnn.h"
#include "frameworks/tnn/write/naming.h"

namespace graphmatch::tnn {
namespace {

bool holdsValues(const Term& term) {
  bool found = false;
  forEachLeaf(term, [&](const Term& leaf) { found = found || leaf.is(Term::Kind::Value); });
  return found;
}

class ProtoWriter {
 public:
  explicit ProtoWriter(const Graph& graph)
      : graph_(graph), file_(fileOf(graph)), blobs_(graph, Alphabet::Words), layers_(graph, Alphabet::Words) {}

  static const ProtoFile* fileOf(const Graph& graph) {
    const NetEnvelope* envelope = envelopeOf(graph);
    return envelope && envelope->file ? &*envelope->file : nullptr;
  }

  absl::StatusOr<std::string> write() {
    const std::vector<std::string_view> blobs = blobList();
    const int64_t magic = chooseMagic();
    addRecord(header(blobs.size(), magic));
    addRecord(inputs(magic));
    addRecord(blobs.empty() ? "" : " " + join(blobs, " "));
    addRecord(join(graph_.outputs(), " ", [&](const Value* output) { return blobs_[output]; }));
    addRecord(cat(' ', graph_.size()));
    for (const Node* layer : graph_.nodes()) addRecord(layerRecord(*layer));
    GM_RETURN_IF_ERROR(reportLosses());
    return std::move(text_);
  }

 private:
  struct Loss {
    std::string what;
    std::string_view where;
  };

  void addRecord(std::string_view record) { append(text_, '"', record, " ,\"\n"); }

  void lose(const std::string& what, std::string_view where) {
    const auto same = [&](const Loss& loss) { return loss.what == what; };
    if (std::none_of(losses_.begin(), losses_.end(), same)) losses_.push_back({what, where});
  }

  absl::Status reportLosses() const {
    const std::string all =
        join(losses_, ", ", [](const Loss& loss) { return cat(loss.what, " (", quote(loss.where), ')'); });
    if (file_) return losses_.empty() ? absl::OkStatus() : invalid("a .tnnproto cannot carry ", all);
    const Dialect dialect = graph_.model().info().dialect;
    if (dialect != Dialect::Tnn && dialect != Dialect::Generic) {
      warn("this .tnnproto is only a view: it keeps the ", nameOf(dialect), " operators, which TNN cannot run",
           losses_.empty() ? "" : ", and lacks ", all);
    } else if (!losses_.empty()) {
      warn("this .tnnproto is only a view: it lacks ", all);
    }
    return absl::OkStatus();
  }

  /// Files in the wild leave the list empty, or keep blobs that are long gone. It is put right at the first edit.
  std::vector<std::string_view> blobList() const {
    if (file_ && !graph_.edited()) return file_->blobs;
    std::set<std::string_view> names;
    for (const Value* input : graph_.inputs()) names.insert(blobs_[input]);
    for (const Node* layer : graph_.nodes()) {
      for (const Value* result : layer->results()) names.insert(blobs_[result]);
    }
    return {names.begin(), names.end()};
  }

  /// The first version's inputs are all f32 and have sizes.
  int64_t chooseMagic() const {
    const std::vector<Value*> inputs = graph_.inputs();
    const bool plain = std::all_of(inputs.begin(), inputs.end(), [](const Value* input) {
      const Type& type = input->type();
      return input->isWeight() || !input->edited() ||
             ((type.dtype == DType::F32 || type.dtype == DType::Unknown) && type.shape && !type.shape->empty());
    });
    return file_ && plain ? file_->magic : kMagicV2;
  }

  std::string header(size_t blobCount, int64_t magic) const {
    if (!file_) return cat("1 ", blobCount, " 1 ", magic);
    std::vector<std::string> words(file_->header.begin(), file_->header.end());
    if (graph_.edited()) words[1] = cat(blobCount);
    words[3] = cat(magic);
    return join(words, " ");
  }

  std::string inputs(int64_t magic) {
    std::vector<std::string> entries;
    for (const Value* input : graph_.inputs()) {
      if (!input->isWeight()) entries.push_back(inputEntry(*input, magic));
      if (input->isWeight() && input->stored().tensor) lose("weights", input->name());
    }
    return join(entries, " : ");
  }

  std::string inputEntry(const Value& input, int64_t magic) {
    std::string entry(blobs_[&input]);
    const Shape shape = input.type().shape.value_or(Shape());
    if (file_ && !input.type().shape) {
      warn("the shape of the input ", quote(entry), " is not known; give it to TNN when you create the instance");
    }
    if (magic == kMagicV2) append(entry, ' ', shape.size());
    for (const Dim& dim : shape) {
      if (dim.isSymbolic()) lose("symbolic sizes", input.name());
      append(entry, ' ', dim.hint().value_or(-1));
    }
    if (magic == kMagicV2) append(entry, ' ', typeNumber(input));
    return entry;
  }

  int64_t typeNumber(const Value& input) {
    const DType dtype = input.type().dtype;
    if (const std::optional<int64_t> number = numberOf(dtype)) return *number;
    if (dtype != DType::Unknown) lose(cat("the type ", nameOf(dtype)), input.name());
    return file_ && file_->inputTypes.contains(input.id()) ? file_->inputTypes.at(input.id()) : 0;
  }

  std::string layerRecord(const Node& layer) {
    std::string record =
        cat(asWord(layer.op()), ' ', layers_[&layer], ' ', layer.operands().size(), ' ', layer.results().size());
    for (const Value* operand : layer.operands()) append(record, ' ', blobs_[operand]);
    for (const Value* result : layer.results()) append(record, ' ', blobs_[result]);
    for (const std::string& token : tokensOf(layer)) append(record, ' ', token);
    return record;
  }

  std::vector<std::string> tokensOf(const Node& layer) {
    std::vector<const Parameter*> named;
    if (!layer.body()) named = namedTokens(layer.op());
    const auto isNamed = [&](const Parameter* parameter) { return layer.argument(parameter->name) != nullptr; };
    const bool byName = std::any_of(named.begin(), named.end(), isNamed);
    std::vector<std::string> tokens;
    for (const Argument& argument : layer.arguments()) {
      if (argument.passing == Passing::Body || holdsValues(argument.term)) continue;
      const auto names = [&](const Parameter* parameter) { return parameter->name == argument.name; };
      if (named.empty() || argument.name.empty()) {
        addTokens(tokens, argument.term, layer);
      } else if (std::none_of(named.begin(), named.end(), names)) {
        lose(argument.term.asTensor() ? "weights" : "unknown parameters", layer.label());
      }
    }
    if (byName) {
      while (tokens.empty() && !isNamed(named.back())) named.pop_back();
      const std::vector<std::string> leading = namedTokensOf(layer, named);
      tokens.insert(tokens.begin(), leading.begin(), leading.end());
    }
    if (file_ && !layer.body() && layer.source().empty()) checkNewLayer(layer, tokens.size());
    keepSpelling(tokens, layer);
    return tokens;
  }

  /// One token for each of `parameters`, with defaults for those that the layer leaves out.
  std::vector<std::string> namedTokensOf(const Node& layer, const std::vector<const Parameter*>& parameters) {
    std::vector<std::string> tokens;
    for (const Parameter* parameter : parameters) {
      const Term* given = layer.argument(parameter->name);
      const Term term = given && !given->isNone() ? *given : parameter->defaultValue.value_or(Term());
      const bool single = !term.isNone() && !term.is(Term::Kind::List) && !term.is(Term::Kind::Value);
      if (!single) lose(cat("a layer without a number for ", parameter->name), layer.label());
      addTokens(tokens, single ? term : Term::integer(0), layer);
    }
    return tokens;
  }

  void checkNewLayer(const Node& layer, size_t tokenCount) {
    const std::vector<const Parameter*> named = namedTokens(layer.op());
    if (tokenCount < named.size() && !named[tokenCount]->defaultValue) {
      lose(cat("a layer without a number for ", named[tokenCount]->name), layer.label());
    } else if (!named.empty() && !layers_.ancestorOf(&layer)) {
      warn("the new layer ", quote(layers_[&layer]), " needs weights of that name in the .tnnmodel");
    }
  }

  /// A list is its length and then its items, as TNN's own layers spell one.
  void addTokens(std::vector<std::string>& tokens, const Term& term, const Node& layer) {
    switch (term.kind()) {
      case Term::Kind::Bool:
      case Term::Kind::Int: return tokens.push_back(cat(term.asInt()));
      case Term::Kind::Float: return tokens.push_back(formatDouble(term.asFloat()));
      case Term::Kind::String:
      case Term::Kind::Enum:
        tokens.push_back(asWord(term.text()));
        if (tokens.back() != term.text()) lose("text that is not one word", layer.label());
        return;
      case Term::Kind::List:
        tokens.push_back(cat(term.items().size()));
        for (const Term& item : term.items()) addTokens(tokens, item, layer);
        return;
      case Term::Kind::Tensor: return lose("weights", layer.label());
      case Term::Kind::Graph: return lose("nested graphs", layer.label());
      case Term::Kind::None: return lose("absent arguments", layer.label());
      default: return lose("opaque arguments", layer.label());
    }
  }

  /// `0.500000` stays as it was, and so does a name such as `007` that only looks like a number.
  void keepSpelling(std::vector<std::string>& tokens, const Node& layer) const {
    if (!file_) return;
    const std::vector<std::string_view> words = wordsOf(layer.source());
    const size_t first = 4 + layer.operands().size() + layer.results().size();
    for (size_t i = 0; i < tokens.size() && first + i < words.size(); ++i) {
      if (literalOf(words[first + i]) == literalOf(tokens[i])) tokens[i] = words[first + i];
    }
  }

  const Graph& graph_;
  const ProtoFile* file_;
  BlobNames blobs_;
  LayerNames layers_;
  std::vector<Loss> losses_;  // The first place of each kind.
  std::string text_;
};

}  // namespace

absl::Status write(const Graph& graph, Output& out, const WriteOptions& options) {
  const ProtoFile* file = ProtoWriter::fileOf(graph);
  if (file && !graph.edited() && !options.forceReencode) {
    out.stream(file->bytes);
    return absl::OkStatus();
  }
  GM_ASSIGN_OR_RETURN(const std::string text, ProtoWriter(graph).write());
  out.write(text);
  return absl::OkStatus();
}

absl::Status dump(const Graph& graph, std::ostream& out) {
  StringOutput text;
  GM_RETURN_IF_ERROR(graph.verify());
  GM_RETURN_IF_ERROR(write(graph, text));
  return out << text.take() << std::flush ? absl::OkStatus() : absl::UnavailableError("cannot write the .tnnproto");
}

}  // namespace graphmatch::tnn
