#include "frameworks/tensorflow/file/table.h"

#include <algorithm>

#include "base/failure.h"
#include "codecs/protowire/wire.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tensorflow {
namespace {

using protowire::failBadMessage;
using protowire::takeBytes;
using protowire::takeVarint;

constexpr size_t kFooterSize = 48;
constexpr std::string_view kTableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

uint64_t takeLittleEndian(std::string_view& rest, size_t width) {
  const std::string_view bytes = takeBytes(rest, width);
  uint64_t number = 0;
  for (size_t i = 0; i < width; ++i) number |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  return number;
}

/// Decodes Snappy, in which each element is either literal bytes or a copy of earlier ones. Only the first releases of
/// TensorFlow compressed the index, which does not justify a dependency on the library.
std::string uncompressed(std::string_view rest) {
  constexpr uint64_t kLongestInTag = 60;
  const uint64_t size = takeVarint(rest);
  std::string text;
  while (!rest.empty() && text.size() <= size) {
    const uint64_t tag = takeLittleEndian(rest, 1);
    const uint64_t kind = tag & 3;
    const uint64_t high = tag >> 2;
    if (kind == 0) {
      const uint64_t length = high < kLongestInTag ? high : takeLittleEndian(rest, high - kLongestInTag + 1);
      text += takeBytes(rest, length + 1);
      continue;
    }
    const uint64_t length = kind == 1 ? (high & 7) + 4 : high + 1;
    const uint64_t distance =
        kind == 1 ? (high >> 3 << 8) + takeLittleEndian(rest, 1) : takeLittleEndian(rest, kind == 2 ? 2 : 4);
    if (distance == 0 || distance > text.size()) failBadMessage();
    for (uint64_t i = 0; i < length; ++i) text += text[text.size() - distance];
  }
  if (text.size() != size) failBadMessage();
  return text;
}

class TableReader {
 public:
  explicit TableReader(std::string_view content) : content_(content) {}

  /// Adds the entries of the block whose offset and size `handle` starts with. Each key shares its start with the one
  /// before. The block ends in a list of the places where one does not.
  void readBlock(std::string_view handle, Table& entries) {
    const std::string block = blockAt(handle);
    std::string_view end = std::string_view(block).substr(block.size() - std::min<size_t>(block.size(), 4));
    const uint64_t listSize = 4 * (takeLittleEndian(end, 4) + 1);
    if (listSize > block.size()) failBadMessage();
    std::string key;
    for (std::string_view rest(block.data(), block.size() - listSize); !rest.empty();) {
      const uint64_t shared = takeVarint(rest);
      const uint64_t own = takeVarint(rest);
      const uint64_t valueSize = takeVarint(rest);
      if (shared > key.size()) failBadMessage();
      key.resize(shared);
      key += takeBytes(rest, own);
      spend(sizeof(Table::value_type) + key.size());
      entries[key] = takeBytes(rest, valueSize);
    }
  }

 private:
  std::string blockAt(std::string_view handle) {
    std::string_view rest = content_;
    takeBytes(rest, takeVarint(handle));
    const std::string_view stored = takeBytes(rest, takeVarint(handle));
    const bool isCompressed = takeLittleEndian(rest, 1) != 0;
    std::string_view start = stored;
    spend(isCompressed ? takeVarint(start) : stored.size());
    return isCompressed ? uncompressed(stored) : std::string(stored);
  }

  void spend(uint64_t bytes) {
    if (bytes > bytesLeft_) failWith(overLimit("its entries take more than ", limits::kInflatedBytes >> 20, " MB"));
    bytesLeft_ -= bytes;
  }

  std::string_view content_;
  uint64_t bytesLeft_ = limits::kInflatedBytes;
};

}  // namespace

bool isTable(std::string_view content) { return content.size() >= kFooterSize && content.ends_with(kTableMagic); }

Table readTable(std::string_view content) {
  if (!isTable(content)) failBadMessage();
  // The footer starts with the offset and the size of a block that is not needed.
  std::string_view footer = content.substr(content.size() - kFooterSize);
  takeVarint(footer);
  takeVarint(footer);
  TableReader reader(content);
  Table blocks;
  reader.readBlock(footer, blocks);
  Table entries;
  for (const auto& [lastKey, handle] : blocks) reader.readBlock(handle, entries);
  return entries;
}

}  // namespace graphmatch::tensorflow
