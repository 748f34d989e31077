#pragma once

#include <string_view>

#include "base/string_map.h"
#include "base/text.h"

namespace graphmatch {

/// Whether `word` is one of the space-separated `words`. It keeps the hand-written operator lists short and readable.
constexpr bool isAmong(std::string_view word, std::string_view words) {
  if (word.empty()) return false;
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

/// Maps each of the space-separated words of a row of `table` to the item beside them. The words must outlive it.
template <typename Item, typename Table>
ViewMap<Item> indexByWords(const Table& table) {
  ViewMap<Item> index;
  for (const auto& [words, item] : table) {
    for (const std::string_view word : split(words, ' ')) index.emplace(word, item);
  }
  return index;
}

/// What such an index of pointers has for `word`, or null.
template <typename Pointer>
Pointer findOrNull(const ViewMap<Pointer>& index, std::string_view word) {
  const auto found = index.find(word);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace graphmatch
