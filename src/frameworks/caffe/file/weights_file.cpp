#include "frameworks/caffe/file/weights_file.h"

#include <array>

#include "base/encoding.h"
#include "base/failure.h"
#include "codecs/protowire/wire.h"
#include "compute/dims.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/base/messages.h"
#include "ir/elements.h"

namespace graphmatch::caffe {
namespace {

using protowire::WireType;

/// Where the numbers of one precision are in a blob. Protobuf may store them packed, in pieces or singly.
struct Numbers {
  int field;
  DType dtype;
  uint64_t bytes = 0;
  std::string_view last;

  uint64_t width() const { return bitsOf(dtype) / 8; }

  void add(const protowire::Field& piece) {
    const WireType single = dtype == DType::F32 ? WireType::Fixed32 : WireType::Fixed64;
    if ((piece.type != WireType::Delimited && piece.type != single) || piece.payload.size() % width() != 0)
      protowire::failBadMessage();
    bytes += piece.payload.size();
    last = piece.payload;
  }

  Bytes gatherAsFloats(const Bytes& blob) const {
    std::string floats(bytes / width() * sizeof(float), '\0');
    int64_t count = 0;
    for (const protowire::Field& piece : protowire::Fields(blob.view())) {
      if (piece.number != field) continue;
      for (uint64_t i = 0; i < piece.payload.size() / width(); ++i) {
        const double number = loadReal(dtype, piece.payload.data(), static_cast<int64_t>(i));
        storeReal(DType::F32, floats.data(), count++, roundedTo(DType::F32, number));
      }
    }
    return Bytes(std::move(floats));
  }

  std::shared_ptr<const Storage> storage(const Bytes& file, std::string_view blob) const {
    if (dtype == DType::F32 && last.size() == bytes) return Storage::of(protowire::share(file, last));
    const auto gather = [numbers = *this, message = protowire::share(file, blob)]() -> absl::StatusOr<Bytes> {
      return numbers.gatherAsFloats(message);
    };
    return Storage::deferred(bytes / width() * sizeof(float), gather);
  }
};

void addDims(std::string_view shape, std::vector<int64_t>& dims) {
  for (const protowire::Field& field : protowire::Fields(shape)) {
    if (field.number != wire::kDim) continue;
    field.forEachInteger([&](int64_t size) {
      if (dims.size() == limits::kRank) fail("a blob has more than ", limits::kRank, " sizes");
      dims.push_back(size);
    });
  }
}

StoredBlob readStoredBlob(const Bytes& file, std::string_view message) {
  StoredBlob blob{.tensor = {.dtype = DType::F32}, .source = message};
  std::array<int64_t, wire::kLastLegacySize> legacyDims{};
  Numbers floats{wire::kData, DType::F32};
  Numbers doubles{wire::kDoubleData, DType::F64};
  for (const protowire::Field& field : protowire::Fields(message)) {
    if (field.number <= wire::kLastLegacySize) {
      blob.isLegacy = true;
      legacyDims[field.number - wire::kFirstLegacySize] = field.integer();
    }
    if (field.number == wire::kShape) addDims(field.bytes(), blob.tensor.dims);
    if (field.number == floats.field) floats.add(field);
    if (field.number == doubles.field) doubles.add(field);
  }
  if (blob.isLegacy) blob.tensor.dims.assign(legacyDims.begin(), legacyDims.end());
  const Numbers& numbers = doubles.bytes > 0 ? doubles : floats;
  const uint64_t count = numbers.bytes / numbers.width();
  if (std::cmp_not_equal(count, compute::countOf(blob.tensor.dims)))
    fail("a blob of the shape ", compute::spellDims(blob.tensor.dims), " has ", counted(count, "number"));
  blob.tensor.storage = numbers.storage(file, message);
  orFail(blob.tensor.validate());
  return blob;
}

bool hasField(std::string_view message, int number, WireType type) {
  const std::optional<protowire::Field> field = protowire::findField(message, number);
  return field && field->type == type;
}

}  // namespace

std::vector<std::string_view> WeightsFile::Entry::blobs() const {
  return protowire::repeatedField(message, isV1 ? int{wire::kV1Blobs} : int{wire::kBlobs});
}

WeightsFile::WeightsFile(Bytes bytes) : bytes_(std::move(bytes)) {
  const std::string_view content = bytes_.view();
  if (content.starts_with("version https://git-lfs"))
    fail("it is a Git LFS pointer; fetch the file with 'git lfs pull'");
  if (content.starts_with("\x89HDF")) fail("it is HDF5; load it in Caffe, and save it as a .caffemodel");
  if (content.empty()) fail("it is empty");
  size_t fields = 0;
  for (const protowire::Field& field : protowire::Fields(content)) {
    if (field.number != wire::kLayer && field.number != wire::kV1Layer) continue;
    const Entry entry{field.bytes(), field.number == wire::kV1Layer};
    for (const protowire::Field& blob : protowire::Fields(entry.message)) bulk_.add(bytes_, blob.whole);
    fields += 1 + protowire::countFields(entry.message);
    if (fields > limits::kCaffeFields)
      failWith(overLimit("its layers have more than ", limits::kCaffeFields, " fields"));
    if (entry.isV1 && protowire::findField(entry.message, wire::kV0Layer))
      fail("it has Caffe's oldest form, V0; convert it with its tool upgrade_net_proto_binary");
    entries_[protowire::textField(entry.message, entry.isV1 ? int{wire::kV1Name} : int{wire::kLayerName})] = entry;
  }
}

bool WeightsFile::resembles(std::string_view content) {
  constexpr int kLastOtherField = 8;
  const auto judge = [&]() -> absl::StatusOr<bool> {
    for (const protowire::Field& field : protowire::Fields(content)) {
      if (field.number == wire::kLayer) return hasField(field.bytes(), wire::kLayerName, WireType::Delimited);
      if (field.number == wire::kV1Layer) return hasField(field.bytes(), wire::kV1Type, WireType::Varint);
      if (field.number > kLastOtherField || (field.number == wire::kNetName && !isText(field.bytes()))) break;
    }
    return false;
  };
  return guarded(judge).value_or(false);
}

const WeightsFile::Entry* WeightsFile::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<StoredBlob> WeightsFile::blobsOf(const Entry& entry) const {
  std::vector<StoredBlob> blobs;
  for (const std::string_view message : entry.blobs()) blobs.push_back(readStoredBlob(bytes_, message));
  return blobs;
}

}  // namespace graphmatch::caffe
