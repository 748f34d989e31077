#include "frameworks/tensorflow/file/wire.h"

#include <algorithm>

#include "base/status.h"

namespace graphmatch::tensorflow {

absl::Status corruptModel(std::string_view fault) {
  if (fault == protowire::kSplitMessage)
    return invalid("the TensorFlow model holds a message in several pieces; load and save it with TensorFlow");
  return invalid("the TensorFlow model is truncated or corrupt; export or download it again");
}

std::vector<Entry> mapField(std::string_view message, int number) {
  std::vector<Entry> entries;
  for (const Field& field : Fields(message)) {
    if (field.number == number)
      entries.push_back({textField(field.bytes(), entry::kKey), textField(field.bytes(), entry::kValue)});
  }
  std::ranges::reverse(entries);
  std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
  const auto haveOneKey = [](const Entry& a, const Entry& b) { return a.key == b.key; };
  entries.erase(std::unique(entries.begin(), entries.end(), haveOneKey), entries.end());
  return entries;
}

std::optional<std::string_view> findEntry(std::span<const Entry> entries, std::string_view key) {
  const auto found = std::ranges::lower_bound(entries, key, {}, &Entry::key);
  return found == entries.end() || found->key != key ? std::nullopt : std::optional(found->value);
}

void addEntry(Rope& message, int number, std::string_view key, Rope value) {
  Rope pair;
  pair.addText(entry::kKey, key);
  pair.addMessage(entry::kValue, std::move(value));
  message.addMessage(number, std::move(pair));
}

}  // namespace graphmatch::tensorflow
