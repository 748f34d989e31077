#include <algorithm>

#include "base/encoding.h"
#include "base/log.h"
#include "base/status.h"
#include "frameworks/tnn/file/envelope.h"
#include "frameworks/tnn/file/tokens.h"
#include "frameworks/tnn/read/builder.h"
#include "frameworks/tnn/read/scopes.h"
#include "frameworks/tnn/tnn.h"
#include "graphmatch/base/limits.h"

// A .tnnproto is a list of records that end in commas, by custom one to a line and in quotes: the header, the inputs,
// the blobs, the outputs, the number of layers, and then each layer as
//
//     Type name n_in n_out inputs... outputs... tokens...
namespace graphmatch::tnn {
namespace {

std::string_view takeUntil(std::string_view& text, char end) {
  const std::string_view part = text.substr(0, text.find(end));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string_view firstWord(std::string_view text) { return takeWord(text); }

/// A word takes hundreds of times its size as a value or a node, so the words are counted before anything is built.
absl::Status checkSize(std::string_view text) {
  size_t count = 0;
  while (!takeWord(text).empty()) {
    if (++count > limits::kTnnWords) return overLimit("1:1: the file has more than ", limits::kTnnWords, " words");
  }
  return absl::OkStatus();
}

class ProtoReader {
 public:
  ProtoReader(Model& model, const Bytes& bytes)
      : model_(model), builder_(model.graph()), text_(model.keep(Bytes(decodeText(bytes.view())))), rest_(text_) {
    file_.bytes = bytes;
  }

  absl::Status read() {
    GM_RETURN_IF_ERROR(checkSize(text_));
    GM_ASSIGN_OR_RETURN(const std::string_view header, takeRecord("header"));
    GM_RETURN_IF_ERROR(readHeader(header));
    GM_ASSIGN_OR_RETURN(std::string_view inputs, takeRecord("inputs"));
    while (!inputs.empty()) GM_RETURN_IF_ERROR(readInput(wordsOf(takeUntil(inputs, ':'))));
    GM_ASSIGN_OR_RETURN(const std::string_view blobs, takeRecord("blobs"));
    file_.blobs = wordsOf(blobs);
    GM_ASSIGN_OR_RETURN(const std::string_view outputs, takeRecord("outputs"));
    GM_ASSIGN_OR_RETURN(const std::string_view count, takeRecord("number of layers"));
    GM_ASSIGN_OR_RETURN(const int64_t declared, integer(firstWord(count), "the number of layers"));
    GM_RETURN_IF_ERROR(readLayers());
    GM_RETURN_IF_ERROR(readOutputs(outputs, declared));
    finish();
    return absl::OkStatus();
  }

 private:
  /// Puts the place of `word` before an error.
  absl::Status at(std::string_view word, const absl::Status& status) const {
    if (status.ok()) return status;
    const std::string_view before = text_.substr(0, word.data() - text_.data());
    const auto line = std::count(before.begin(), before.end(), '\n') + 1;
    return within(cat(line, ':', before.size() - before.rfind('\n')), status);
  }

  absl::StatusOr<int64_t> integer(std::string_view word, std::string_view what) const {
    if (const std::optional<int64_t> number = parseInt(word)) return *number;
    return at(word, invalid("expected ", what, ", found ", quote(word)));
  }

  absl::StatusOr<std::string_view> takeRecord(std::string_view what) {
    if (rest_.find(',') != std::string_view::npos) return takeUntil(rest_, ',');
    return at(text_.substr(text_.size()), invalid("the file is cut short in its ", what));
  }

  absl::Status readHeader(std::string_view record) {
    file_.header = wordsOf(record);
    file_.magic = file_.header.size() > 3 ? parseInt(file_.header[3]).value_or(0) : 0;
    if (file_.magic == kMagicV1 || file_.magic == kMagicV2) return absl::OkStatus();
    return at(record, invalid("the header's fourth number is neither ", kMagicV1, " nor ", kMagicV2,
                              ", so this is no known version of .tnnproto"));
  }

  absl::Status readInput(const std::vector<std::string_view>& words) {
    if (words.empty()) return absl::OkStatus();
    std::vector<int64_t> numbers;
    for (const std::string_view word : std::span(words).subspan(1)) {
      GM_ASSIGN_OR_RETURN(const int64_t number, integer(word, "a size"));
      numbers.push_back(number);
    }
    std::span<const int64_t> sizes = numbers;
    const bool typed = file_.magic == kMagicV2;
    if (typed && (numbers.size() < 2 || numbers.front() != std::ssize(numbers) - 2)) {
      return at(words[0], invalid("expected a rank, that many sizes and a type after the input ", quote(words[0])));
    }
    if (typed) sizes = sizes.subspan(1, sizes.size() - 2);
    const auto input = builder_.addInput(words[0], typed ? dtypeNumbered(numbers.back()) : DType::F32, sizes);
    if (input.ok() && typed) file_.inputTypes[(*input)->id()] = numbers.back();
    return at(words[0], input.status());
  }

  absl::Status readLayers() {
    std::vector<std::string_view> records;
    std::vector<std::string_view> names;
    while (!rest_.empty()) {
      const bool unended = rest_.find(',') == std::string_view::npos;
      const std::string_view record = takeUntil(rest_, ',');
      std::string_view words = record;
      const std::string_view type = takeWord(words);
      if (type.empty()) continue;
      if (unended && words.find('"') == std::string_view::npos) {
        return at(type, invalid("the file is cut short in its last layer"));
      }
      records.push_back(record);
      names.push_back(takeWord(words));
    }
    const std::vector<const Scope*> scopes = scopesFromNames(model_, names);
    for (size_t i = 0; i < records.size(); ++i) GM_RETURN_IF_ERROR(readLayer(records[i], scopes[i]));
    return absl::OkStatus();
  }

  absl::Status readLayer(std::string_view record, const Scope* scope) {
    const std::vector<std::string_view> words = wordsOf(record);
    if (words.size() < 4) return at(words[0], invalid("expected a layer's type, name and two counts"));
    GM_ASSIGN_OR_RETURN(const int64_t inputs, integer(words[2], "the number of inputs"));
    GM_ASSIGN_OR_RETURN(const int64_t outputs, integer(words[3], "the number of outputs"));
    const std::span<const std::string_view> rest = std::span(words).subspan(4);
    if (inputs < 0 || outputs < 0 || inputs > std::ssize(rest) || outputs > std::ssize(rest) - inputs) {
      return at(words[2], invalid("layer ", quote(words[1]), " declares ", inputs, " and ", outputs,
                                  " blobs in and out, but ", counted(rest.size(), "word follows", "words follow")));
    }
    const std::vector<const Parameter*> named = namedTokens(words[0]);
    std::vector<Argument> params;
    for (const std::string_view word : rest.subspan(inputs + outputs)) {
      const Term term = literalOf(word);
      const size_t place = params.size();
      params.push_back(place < named.size() ? Argument::keyword(named[place]->name, term) : Argument::positional(term));
    }
    return at(words[0], builder_.addLayer({words[0], words[1], rest.first(inputs), rest.subspan(inputs, outputs),
                                           params, scope, record}));
  }

  /// TNN ignores the declared number of layers, so by itself a wrong one is no error.
  absl::Status readOutputs(std::string_view record, int64_t declared) {
    const auto found = static_cast<int64_t>(model_.graph().size());
    const std::string mismatch = cat("the header's number of layers is ", declared, ", but the file has ", found);
    for (const std::string_view name : wordsOf(record)) {
      const absl::Status status = builder_.addOutput(name);
      if (status.ok()) continue;
      return at(name, found < declared ? invalid(mismatch, "; is it cut short?") : status);
    }
    if (found != declared) warn(mismatch);
    return absl::OkStatus();
  }

  void finish() {
    ModelInfo& info = model_.info();
    info.format = Format::Tnn;
    info.dialect = Dialect::Tnn;
    info.formatVersion = cat("version ", file_.magic == kMagicV1 ? 1 : 2);
    auto envelope = std::make_unique<NetEnvelope>();
    envelope->file = std::move(file_);
    envelope->layerIds = builder_.finish();
    model_.setEnvelope(std::move(envelope));
    model_.markUnedited();
  }

  Model& model_;
  NetBuilder builder_;
  ProtoFile file_;
  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

bool recognises(std::string_view content) {
  const std::string start = decodeStart(content);
  const std::string_view header = trim(std::string_view(start).substr(0, start.find(',')));
  return header.find_first_not_of("0123456789 \t\"") == std::string_view::npos && wordsOf(header).size() >= 3;
}

absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& file) {
  auto model = std::make_unique<Model>();
  GM_RETURN_IF_ERROR(ProtoReader(*model, file).read());
  return model;
}

}  // namespace graphmatch::tnn
