#include "frameworks/tensorflow/file/checkpoint.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "base/failure.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "frameworks/tensorflow/file/tensor_proto.h"
#include "ir/elements.h"

namespace graphmatch::tensorflow {
namespace {

constexpr std::string_view kObjectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";

constexpr std::array<uint32_t, 256> kCastagnoliTable = [] {
  constexpr uint32_t kPolynomial = 0x82f63b78;
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = byte;
    for (int bit = 0; bit < 8; ++bit) table[byte] = (table[byte] >> 1) ^ ((table[byte] & 1) * kPolynomial);
  }
  return table;
}();

/// A CRC-32C, rotated and offset as LevelDB stores one.
uint32_t maskedChecksum(const Bytes& bytes) {
  constexpr uint32_t kOffset = 0xa282ead8;
  uint32_t sum = UINT32_MAX;
  for (const char byte : bytes.view()) sum = kCastagnoliTable[(sum ^ static_cast<uint8_t>(byte)) & 0xff] ^ (sum >> 8);
  bytes.releasePages();
  return std::rotr(~sum, 15) + kOffset;
}

class CheckedStorage final : public Storage {
 public:
  CheckedStorage(Bytes bytes, uint32_t checksum, std::string key)
      : bytes_(std::move(bytes)), checksum_(checksum), key_(std::move(key)) {}

  uint64_t size() const override { return bytes_.size(); }

  absl::StatusOr<Bytes> read(uint64_t count) const override {
    if (count < size()) return bytes_;
    std::call_once(checked_, [this] { isIntact_ = maskedChecksum(bytes_) == checksum_; });
    if (isIntact_) return bytes_;
    return invalid("the variable ", quote(key_), " does not have its checksum; export or download the model again");
  }

 private:
  Bytes bytes_;
  uint32_t checksum_;
  std::string key_;
  mutable std::once_flag checked_;
  mutable bool isIntact_ = false;
};

std::string fiveDigits(int64_t number) {
  const std::string digits = cat(number);
  return std::string(5 - std::min<size_t>(digits.size(), 5), '0') + digits;
}

}  // namespace

Checkpoint::Checkpoint(const std::filesystem::path& prefix)
    : prefix_(prefix), entries_(readTable(orFail(Bytes::fromFile(prefix.string() + ".index")).view())) {
  if (integerField(entries_[""], bundle_header::kEndianness) != 0) fail("its numbers are big-endian");
}

Bytes Checkpoint::bytesOf(std::string_view entry) {
  const int64_t shard = integerField(entry, bundle_entry::kShard);
  const std::string path = cat(prefix_.string(), ".data-", fiveDigits(shard), "-of-",
                               fiveDigits(integerField(entries_[""], bundle_header::kShards)));
  if (!shards_.contains(shard)) shards_[shard] = orFail(Bytes::fromFile(path));
  const auto size = static_cast<uint64_t>(integerField(entry, bundle_entry::kSize));
  Bytes bytes = shards_[shard].slice(static_cast<uint64_t>(integerField(entry, bundle_entry::kOffset)), size);
  if (bytes.size() != size) fail(printable(path), " is truncated; export or download the model again");
  return bytes;
}

std::optional<Tensor> Checkpoint::tensor(std::string_view key) {
  const auto found = entries_.find(key);
  if (key.empty() || found == entries_.end() || findField(found->second, bundle_entry::kSlices)) return std::nullopt;
  const std::string_view entry = found->second;
  Tensor tensor{.dtype = typeOfCode(integerField(entry, bundle_entry::kDtype)).dtype};
  if (bitsOf(tensor.dtype) == 0) return std::nullopt;
  for (const Dim& size : readShape(contentOf(entry, bundle_entry::kShape)).value_or(Shape()))
    tensor.dims.push_back(size.size());
  const std::string_view checksum = findField(entry, bundle_entry::kChecksum).value_or(Field()).payload;
  const int64_t expected = checksum.size() == 4 ? loadInteger(DType::U32, checksum.data(), 0) : 0;
  tensor.storage = std::make_shared<CheckedStorage>(bytesOf(entry), static_cast<uint32_t>(expected), found->first);
  orFail(tensor.validate());
  return tensor;
}

std::vector<std::string> Checkpoint::keysOfObjects() {
  const auto found = entries_.find(kObjectGraphKey);
  if (found == entries_.end()) return {};
  // A string is its length, a checksum of that, and its bytes.
  const Bytes stored = bytesOf(found->second);
  std::string_view rest = stored.view();
  const uint64_t length = protowire::takeVarint(rest);
  protowire::takeBytes(rest, 4);
  std::vector<std::string> keys;
  for (const std::string_view object : repeatedField(protowire::takeBytes(rest, length), checkpoint_objects::kObject)) {
    const std::vector<std::string_view> values = repeatedField(object, checkpoint_objects::kAttribute);
    keys.emplace_back(values.empty() ? "" : textField(values[0], checkpoint_objects::kKey));
  }
  return keys;
}

}  // namespace graphmatch::tensorflow
