#include <algorithm>
#include <ostream>
#include <set>

#include "base/log.h"
#include "base/status.h"
#include "base/string_map.h"
#include "frameworks/tnn/dialect/resources.h"
#include "frameworks/tnn/file/envelope.h"
#include "frameworks/tnn/file/tokens.h"
#include "frameworks/tnn/tnn.h"
#include "frameworks/tnn/write/layer_tokens.h"
#include "frameworks/tnn/write/losses.h"
#include "frameworks/tnn/write/naming.h"
#include "ir/lookup.h"

namespace graphmatch::tnn {
namespace {

/// The .tnnproto that `graph` was read from, or null.
const ProtoFile* fileOf(const Graph& graph) {
  const NetEnvelope* envelope = envelopeOf(graph);
  return envelope && envelope->file ? &*envelope->file : nullptr;
}

class ProtoWriter {
 public:
  explicit ProtoWriter(const Graph& graph)
      : graph_(graph), file_(fileOf(graph)), blobs_(graph, Alphabet::Words), layers_(graph, Alphabet::Words) {}

  absl::StatusOr<std::string> write() {
    const std::vector<std::string_view> blobs = blobList();
    const int64_t magic = chooseMagic();
    addRecord(header(blobs.size(), magic));
    addRecord(inputs(magic));
    addRecord(blobs.empty() ? "" : " " + join(blobs, " "));
    addRecord(outputs());
    addRecord(cat(' ', graph_.size()));
    for (const Node* layer : graph_.nodes()) addRecord(layerRecord(*layer));
    GM_RETURN_IF_ERROR(reportLosses());
    if (file_) warnOfBlobsWithoutScales();
    return std::move(text_);
  }

 private:
  void addRecord(std::string_view record) { append(text_, '"', record, " ,\"\n"); }

  absl::Status reportLosses() const {
    const std::string all = losses_.toString();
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

  void warnOfBlobsWithoutScales() const {
    const std::vector<std::string_view> words = wordsOf(file_->bytes.view());
    ViewSet known(words.begin(), words.end());
    forEachValue(graph_, [&](const Value& blob) {
      if (hasScales(blob) && known.insert(blobs_[&blob]).second)
        warn("the new blob ", quote(blobs_[&blob]), " is quantised, and needs scales of that name in the .tnnmodel");
    });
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

  /// The file's version, unless an edited input needs the second: in the first, all inputs are f32 and have sizes.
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
      if (input->isWeight() && input->stored().tensor) losses_.add("weights", input->name());
    }
    return join(entries, " : ");
  }

  /// The file declares a constant only by naming it as the input of a layer.
  std::string outputs() {
    const auto isOfLayer = [](const Use* use) { return use->user()->isCall(); };
    for (const Value* output : graph_.outputs()) {
      const bool isDeclared =
          !output->isWeight() || std::any_of(output->uses().begin(), output->uses().end(), isOfLayer);
      if (!isDeclared) losses_.add("an output that is a constant which no layer reads", output->name());
    }
    return join(graph_.outputs(), " ", [&](const Value* output) { return blobs_[output]; });
  }

  std::string inputEntry(const Value& input, int64_t magic) {
    std::string entry(blobs_[&input]);
    const Shape shape = input.type().shape.value_or(Shape());
    if (file_ && !input.type().shape) {
      warn("the shape of the input ", quote(entry), " is not known; give it to TNN when you create the instance");
    }
    if (magic == kMagicV2) append(entry, ' ', shape.size());
    for (const Dim& dim : shape) {
      if (dim.isSymbolic()) losses_.add("symbolic sizes", input.name());
      append(entry, ' ', dim.hint().value_or(-1));
    }
    if (magic == kMagicV2) append(entry, ' ', typeNumber(input));
    return entry;
  }

  int64_t typeNumber(const Value& input) {
    const DType dtype = input.type().dtype;
    if (const std::optional<int64_t> number = numberOf(dtype)) return *number;
    if (dtype != DType::Unknown) losses_.add(cat("the type ", nameOf(dtype)), input.name());
    return file_ && file_->inputTypes.contains(input.id()) ? file_->inputTypes.at(input.id()) : 0;
  }

  std::string layerRecord(const Node& layer) {
    std::string record =
        cat(asWord(layer.op()), ' ', layers_[&layer], ' ', layer.operands().size(), ' ', layer.results().size());
    for (const Value* operand : layer.operands()) append(record, ' ', blobs_[operand]);
    for (const Value* result : layer.results()) append(record, ' ', blobs_[result]);

    std::vector<std::string> tokens = tokensOf(layer, losses_);
    if (file_ && !layer.body() && layer.source().empty()) checkNewLayer(layer, tokens.size());
    if (file_) keepSpelling(tokens, layer);
    for (const std::string& token : tokens) append(record, ' ', token);
    return record;
  }

  void checkNewLayer(const Node& layer, size_t tokenCount) {
    const std::vector<const Parameter*> named = namedTokens(layer.op());
    if (tokenCount < named.size() && !named[tokenCount]->defaultValue) {
      losses_.add(cat("a layer without a number for ", named[tokenCount]->name), layer.label());
    } else if (surelyHasWeights(layer) && !layers_.ancestorOf(&layer)) {
      warn("the new layer ", quote(layers_[&layer]), " needs weights of that name in the .tnnmodel");
    }
  }

  const Graph& graph_;
  const ProtoFile* file_;
  BlobNames blobs_;
  LayerNames layers_;
  Losses losses_;
  std::string text_;
};

}  // namespace

absl::Status write(const Graph& graph, Output& out, const WriteOptions& options) {
  const ProtoFile* file = fileOf(graph);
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
  out << text.take() << std::flush;
  return out ? absl::OkStatus() : absl::UnavailableError("cannot write the .tnnproto");
}

}  // namespace graphmatch::tnn
