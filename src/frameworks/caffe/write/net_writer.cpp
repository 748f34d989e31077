#include "frameworks/caffe/write/net_writer.h"

#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/caffe/file/text_blobs.h"
#include "frameworks/caffe/write/layer_text.h"
#include "graphmatch/base/messages.h"
#include "ir/waiting.h"

namespace graphmatch::caffe {
namespace {

using prototext::Field;
using prototext::spellString;

class NetWriter {
 public:
  explicit NetWriter(const NetPlan& plan)
      : plan_(plan),
        text_(plan.file.net.text),
        style_{plan.file.net.isV1() && std::ranges::all_of(plan.steps, fitsV1), !plan.file.weights} {
    for (const Field& entry : prototext::Fields(text_)) entries_.push_back(entry);
    for (const Step& step : plan.steps) {
      if (step.origin) heirs_.try_emplace(step.origin, &step);
    }
    for (const Value* input : plan.graph.inputs()) {
      if (!input->isWeight()) contents_[plan.blobNames.at(input)] = input;
    }
  }

  std::string write() {
    writeUpTo(firstOfGraph());
    if (!plan_.keepsInputs) writeInputs();
    for (auto step = plan_.steps.begin(); step != plan_.steps.end(); ++step) {
      // Nothing may come between the layers of a merged operator.
      const bool continuesGroup = step != plan_.steps.begin() && std::prev(step)->role == Step::Role::Member;
      if (step->role == Step::Role::Helper) writeUpTo(endOfText());
      if (!continuesGroup) writeUpTo(lastOriginOfGroup(step));
      writeStep(*step);
    }
    writeUpTo(endOfText());
    const std::string_view last = entries_.empty() ? text_.substr(0, 0) : entries_.back().trail;
    writeLead(text_.substr(prototext::spanning(text_, last).size()));
    if (!out_.ends_with('\n')) out_ += '\n';
    return std::move(out_);
  }

 private:
  static bool isLayer(const Field& entry) { return entry.name == "layer" || entry.name == "layers"; }
  static bool isOfInputs(const Field& entry) { return isAmong(entry.name, "input input_shape input_dim"); }
  const char* endOfText() const { return text_.data() + text_.size(); }

  /// Where the first layer or input is; or the end.
  const char* firstOfGraph() const {
    const auto first =
        std::ranges::find_if(entries_, [](const Field& entry) { return isLayer(entry) || isOfInputs(entry); });
    return first == entries_.end() ? endOfText() : first->value.data();
  }

  const char* lastOriginOfGroup(std::vector<Step>::const_iterator step) const {
    const char* last = text_.data();
    for (;; ++step) {
      if (step->origin) last = std::max(last, step->origin->text->field.value.data());
      // An input may be declared after the layer that a new one descends from.
      for (const Value* bottom : step->bottoms) last = std::max(last, placeOfInput(*bottom));
      if (step->role != Step::Role::Member) return last;
    }
  }

  /// Just past the start of the layer that declares `value`, if one does that stays.
  const char* placeOfInput(const Value& value) const {
    const ReadLayer* layer =
        plan_.keepsInputs && value.role() == Role::Input ? plan_.file.layerOf(value.source()) : nullptr;
    return layer ? layer->text->field.value.data() + 1 : text_.data();
  }

  /// Writes the entries before `place` that are no steps.
  void writeUpTo(const char* place) {
    for (; next_ < entries_.size() && entries_[next_].value.data() < place; ++next_) {
      const Field& entry = entries_[next_];
      const ReadLayer* layer = isLayer(entry) ? plan_.file.layerOf(entry.body()) : nullptr;
      if (layer && plan_.keeps(*layer)) {
        checkPins(*layer);
        writeLayer(entry, bodyOfLayer(*layer->text, style_));
      } else if (!layer && (plan_.keepsInputs || !isOfInputs(entry))) {
        if (startsField(entry)) writeEntry(entry.lead, entry.whole, entry.trail);
      } else if (!heirs_.contains(layer) && startsField(entry)) {
        writeComments(entry.lead);
      }
    }
  }

  /// False for the later items of a list.
  static bool startsField(const Field& entry) {
    if (!entry.inList) return true;
    prototext::Scanner scanner(entry.file, entry.whole.substr(entry.name.size()));
    for (const char mark : {':', '['}) {
      scanner.takeSpace();
      scanner.take(mark);
    }
    scanner.takeSpace();
    return scanner.rest().data() == entry.value.data();
  }

  /// Keeps the comments above a layer that is gone, since they may head a whole section.
  void writeComments(std::string_view lead) {
    const size_t last = lead.rfind('#');
    if (last == std::string_view::npos) return;
    writeLead(lead.substr(0, lead.find('\n', last)));
    endsInComment_ = true;
  }

  void writeLead(std::string_view lead) {
    if (out_.empty() && !entries_.empty() && lead.data() != entries_[0].lead.data())
      lead = lead.substr(std::min(lead.find_first_not_of(" \n"), lead.size()));
    if ((endsInComment_ && !lead.starts_with('\n')) || (lead.empty() && !out_.empty())) out_ += '\n';
    out_ += lead;
    endsInComment_ = false;
  }

  void writeEntry(std::string_view lead, std::string_view whole, std::string_view trail = {}) {
    writeLead(lead);
    append(out_, whole, trail);
    endsInComment_ = !trail.empty();
  }

  std::string_view layerWord() const { return style_.isV1 ? "layers" : "layer"; }
  void writeNewLayer(std::string_view lead, std::string_view body) {
    writeEntry(lead, cat(layerWord(), " {", body, '}'));
  }

  void writeLayer(const Field& entry, std::string_view body) {
    if (entry.inList) return writeNewLayer(startsField(entry) ? entry.lead : "\n", body);
    const std::string_view opening =
        prototext::spanning(entry.whole.substr(entry.name.size()), entry.body().substr(0, 0));
    const std::string_view closing = entry.whole.substr(prototext::spanning(entry.whole, entry.body()).size());
    writeEntry(entry.lead, cat(layerWord(), opening, body, closing), entry.trail);
  }

  void writeStep(const Step& step) {
    const std::string body = inContext([&] { return step.label(); }, [&] { return bodyOfStep(step, style_); });
    if (step.origin && heirs_.at(step.origin) == &step) {
      writeLayer(step.origin->text->field, body);
    } else {
      writeNewLayer("\n", body);
    }
    for (size_t i = 0; i < step.tops.size(); ++i) contents_[step.topNames[i]] = step.tops[i];
  }

  void writeInputs() {
    for (const Value* input : plan_.graph.inputs()) {
      if (input->isWeight()) continue;
      const std::string name = spellString(plan_.blobNames.at(input));
      const std::optional<Shape>& shape = input->type().shape;
      const bool isFloat = input->type().dtype == DType::F32 || input->type().dtype == DType::Unknown;
      if (!shape || !std::ranges::all_of(*shape, &Dim::isStatic) || !isFloat)
        fail("the input ", quote(input->name()), " is ", printable(input->type().toString()),
             ", and needs to be f32 with a fixed shape");
      std::vector<int64_t> dims;
      for (const Dim& size : *shape) dims.push_back(size.size());
      if (style_.isV1) {
        writeEntry("\n", cat("input: ", name, "\ninput_shape ", spellShape(dims)));
      } else {
        const std::string layer = spellString(plan_.inputLayerNames.at(input));
        writeNewLayer("\n", cat("\n  name: ", layer, "\n  type: \"Input\"\n  top: ", name, "\n  input_param { shape ",
                                spellShape(dims), " }\n"));
      }
    }
  }

  /// A layer of another phase must still find in its blobs what it did.
  void checkPins(const ReadLayer& layer) const {
    for (const size_t position : layer.pins) {
      const Value* pin = awaitedBy(*plan_.graph.returnNode())[position];
      const auto content = contents_.find(pin->name());
      if (content != contents_.end() && content->second == pin) continue;
      fail("the layer ", quote(layer.text->name), " of another phase would no longer find ", quote(pin->name()),
           " as it was");
    }
  }

  const NetPlan& plan_;
  std::string_view text_;
  LayerStyle style_;
  std::vector<Field> entries_;
  size_t next_ = 0;
  absl::flat_hash_map<const ReadLayer*, const Step*> heirs_;  // The step that gets the comments of each layer.
  StringMap<const Value*> contents_;                          // What each blob holds so far.
  std::string out_;
  bool endsInComment_ = false;
};

}  // namespace

std::string writeNet(const NetPlan& plan) { return NetWriter(plan).write(); }

}  // namespace graphmatch::caffe
