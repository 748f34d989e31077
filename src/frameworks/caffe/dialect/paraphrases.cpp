#include "frameworks/caffe/dialect/paraphrases.h"

namespace graphmatch::caffe {
namespace {

std::optional<Term> paramOf(const Node& layer, std::string_view name) {
  const Term* given = layer.argument(name);
  return given && !given->isNone() ? std::optional(*given) : std::nullopt;
}

/// Of the two axes, only a padding may leave one out, which is then 0.
std::optional<Paraphrase> joined(const Node& layer, std::string_view name, std::string_view ofHeight,
                                 std::string_view ofWidth) {
  if (!paramOf(layer, ofHeight) && !paramOf(layer, ofWidth)) return std::nullopt;
  const Term height = paramOf(layer, ofHeight).value_or(Term::integer(0));
  const Term width = paramOf(layer, ofWidth).value_or(Term::integer(0));
  std::vector<Term> items = {height};
  if (width != height) items.push_back(width);
  return Paraphrase{{ofHeight, ofWidth}, {{name, items}}};
}

std::optional<Paraphrase> paddingByAxis(const Node& layer) {
  const std::optional<Term> pad = paramOf(layer, "pad");
  if (!pad) return std::nullopt;
  const std::span<const Term> items = pad->is(Term::Kind::List) ? pad->items() : std::span(&*pad, 1);
  if (items.empty() || items.size() > 2) return std::nullopt;
  return Paraphrase{{"pad"}, {{"pad_h", {items.front()}}, {"pad_w", {items.back()}}}};
}

std::optional<Paraphrase> axisFrom(const Node& layer, std::string_view older) {
  const std::optional<Term> axis = paramOf(layer, older);
  if (!axis) return std::nullopt;
  return Paraphrase{{older}, {{"axis", {*axis}}}};
}

std::optional<Paraphrase> normalizationOf(const Node& layer) {
  const std::optional<Term> normalizes = paramOf(layer, "normalize");
  if (!normalizes) return std::nullopt;
  const Term mode = Term::string(normalizes->asBool() ? "VALID" : "BATCH_SIZE");
  return Paraphrase{{"normalize"}, {{"normalization", {mode}}}};
}

}  // namespace

std::optional<Paraphrase> paraphraseOf(const Node& layer, std::string_view name) {
  if (name == "stride") return joined(layer, "stride", "stride_h", "stride_w");
  if (name == "pad") return joined(layer, "pad", "pad_h", "pad_w");
  if (name == "pad_h" || name == "pad_w") return paddingByAxis(layer);
  if (name == "axis") return axisFrom(layer, layer.op() == "Slice" ? "slice_dim" : "concat_dim");
  if (name == "normalization") return normalizationOf(layer);
  return std::nullopt;
}

}  // namespace graphmatch::caffe
