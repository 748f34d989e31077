#include "frameworks/caffe/dialect/schema.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "base/word_list.h"

namespace graphmatch::caffe {
namespace {

struct EnumField {
  std::string_view message;
  std::string_view field;
  std::string_view enumerators;
};

#include "frameworks/caffe/dialect/schema_tables.inc"

/// `roi_pooling` for `ROIPooling`.
std::string snakeCaseOf(std::string_view type) {
  const auto isCapital = [&](size_t at) { return absl::ascii_isupper(type[at]); };
  const auto isSmall = [&](size_t at) { return at < type.size() && absl::ascii_islower(type[at]); };
  std::string name;
  for (size_t at = 0; at < type.size(); ++at) {
    const bool startsWord = at > 0 && isCapital(at) && (isSmall(at - 1) || isSmall(at + 1));
    if (startsWord && !name.ends_with('_')) name += '_';
    name += absl::ascii_isalnum(type[at]) ? absl::ascii_tolower(type[at]) : '_';
  }
  return name;
}

}  // namespace

const StockLayer* stockLayer(std::string_view type) {
  const auto* found = std::ranges::find(kLayers, type, &StockLayer::type);
  return found == kLayers.end() ? nullptr : found;
}

const StockLayer* stockLayerOfV1(std::string_view word) {
  const std::optional<int64_t> number = parseInt(word);
  const auto* found = std::ranges::find_if(kLayers, [&](const StockLayer& layer) {
    return !layer.v1Name.empty() && (layer.v1Name == word || layer.v1Number == number);
  });
  return found == kLayers.end() ? nullptr : found;
}

std::string messageOfLayer(std::string_view type) {
  const StockLayer* layer = stockLayer(type);
  return layer && !layer->message.empty() ? std::string(layer->message) : snakeCaseOf(type) + "_param";
}

std::vector<std::string_view> enumeratorsOf(std::string_view message, std::string_view field) {
  for (const EnumField& row : kEnums) {
    if (row.message == message && row.field == field) return split(row.enumerators, ' ');
  }
  return {};
}

bool isIdleField(std::string_view field) { return isAmong(field, kIdleFields); }

}  // namespace graphmatch::caffe
