#include <fstream>
#include <string>

#include "codecs/zip/format.h"
#include "codecs/zip/reader.h"
#include "codecs/zip/writer.h"
#include "graphmatch/base/limits.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

using namespace std::string_literals;

/// A thousand times "a", deflated.
const std::string kDeflatedLetters = "\x4b\x4c\x1c\x05\xa3\x60\x14\x0c\x77\x00\x00"s;

std::string zipOf(const std::function<void(ZipWriter&)>& fill) {
  StringOutput out;
  ZipWriter zip(out);
  fill(zip);
  EXPECT_OK(zip.finish());
  return out.take();
}

std::string zipOfOne(std::string_view name, std::string content) {
  return zipOf([&](ZipWriter& zip) { EXPECT_OK(zip.add(name, Bytes(std::move(content)))); });
}

/// An archive whose entry "a" holds `packed` and claims to inflate to `size`.
ZipReader deflatedZip(const std::string& packed, uint64_t size, uint32_t crc = 0) {
  ZipEntry entry = must(ZipReader::open(Bytes(zipOfOne("a", packed)))).entries()[0];
  entry.deflated = true;
  entry.size = size;
  entry.crc = crc;
  return must(ZipReader::open(Bytes(zipOf([&](ZipWriter& zip) { EXPECT_OK(zip.copy("a", entry)); }))));
}

/// Keeps what is written except long runs of zeros, which become holes in a file.
class SparseOutput final : public Output {
 public:
  explicit SparseOutput(const std::filesystem::path& path) : file_(path, std::ios::binary) {}

 private:
  absl::Status drain(std::string_view text) override {
    file_ << text << std::flush;
    return absl::OkStatus();
  }
  size_t drainMapped(const Bytes& bytes) override {
    file_.seekp(static_cast<std::streamoff>(bytes.size()), std::ios::cur);
    return bytes.size();
  }

  std::ofstream file_;
};

TEST(Zip, ChecksumIsCrc32AtEveryLengthAndSplit) {
  EXPECT_EQ(zip::checksum("123456789"), 0xCBF43926);
  std::string data;
  uint32_t bytewise = 0;
  for (int i = 0; i < 700; ++i) {
    data += static_cast<char>(i * 37 + i / 7);
    bytewise = zip::checksum(std::string_view(&data.back(), 1), bytewise);
    ASSERT_EQ(zip::checksum(data), bytewise) << i;
    ASSERT_EQ(zip::checksum(std::string_view(data).substr(i / 3), zip::checksum(data.substr(0, i / 3))), bytewise) << i;
  }
}

TEST(Zip, ReadsBackWhatItWroteWithAlignedData) {
  const Bytes archive(zipOf([](ZipWriter& zip) {
    EXPECT_OK(zip.add("größe", Bytes("one"s)));
    EXPECT_OK(zip.add("empty", Bytes()));
    EXPECT_OK(zip.addStreamed("folder/streamed", [](Output& out) {
      out.write(std::string(100'000, 'x'));
      return absl::OkStatus();
    }));
  }));
  const ZipReader zip = must(ZipReader::open(archive));
  EXPECT_EQ(must(zip.find("größe")->read()).view(), "one");
  EXPECT_EQ(must(zip.find("empty")->read()).view(), "");
  EXPECT_EQ(must(zip.find("folder/streamed")->read()).view(), std::string(100'000, 'x'));
  EXPECT_EQ(zip.find("missing"), nullptr);
  for (const ZipEntry& entry : zip.entries()) EXPECT_EQ((must(entry.packed()).data() - archive.data()) % 64, 0);
}

TEST(Zip, OpensAnArchiveInsideAnother) {
  const ZipReader outer = must(ZipReader::open(Bytes(zipOfOne("inner", zipOfOne("a", "deep")))));
  const ZipReader inner = must(ZipReader::open(*outer.find("inner")));
  EXPECT_EQ(must(inner.find("a")->read()).view(), "deep");
}

TEST(Zip, InflatesOnlyThePrefixThatIsAskedFor) {
  const std::string letters(1000, 'a');
  EXPECT_EQ(must(deflatedZip(kDeflatedLetters, 1000, zip::checksum(letters)).find("a")->read()).view(), letters);
  const ZipReader overstated = deflatedZip(kDeflatedLetters, 2000);
  EXPECT_EQ(must(overstated.find("a")->prefix(3)).view(), "aaa");
  EXPECT_ERROR(overstated.find("a")->read(), "does not inflate");
}

TEST(Zip, RefusesToInflatePastTheLimit) {
  const ZipReader zip = deflatedZip(std::string(1 << 20, '\0'), limits::kInflatedBytes + 1);
  EXPECT_FALSE(zip.find("a")->fits());
  EXPECT_ERROR(zip.find("a")->read(), "inflate to more than 256 MB; zip it uncompressed");
  EXPECT_ERROR(zip.find("a")->prefix(limits::kInflatedBytes + 1), "'a' inflates to more than 256 MB");
}

TEST(Zip, WholeEntriesShareTheirRoomWithThoseOfInnerArchives) {
  const ZipReader outer = must(ZipReader::open(
      Bytes(zipOfOne("inner", std::string(deflatedZip(kDeflatedLetters, 1000).entries()[0].archive.view())))));
  const ZipEntry& entry = outer.entries()[0];
  EXPECT_OK(must(ZipReader::open(entry)).find("a")->read());
  EXPECT_EQ(entry.inflater->room(), limits::kInflatedBytes - 1000);
}

TEST(Zip, ReadsOfOneEntryInARowShareTheirWork) {
  const ZipReader zip = deflatedZip(kDeflatedLetters, 1000);
  EXPECT_EQ(must(zip.find("a")->prefix(300)).size(), 300);
  const Bytes doubled = must(zip.find("a")->prefix(301));
  EXPECT_EQ(doubled.size(), 600);
  EXPECT_EQ(must(zip.find("a")->prefix(500)).data(), doubled.data());
  EXPECT_EQ(must(zip.find("a")->prefix(601)).view(), std::string(1000, 'a'));
}

TEST(Zip, LimitsTheWorkOfAllReadsTogether) {
  constexpr size_t kBlockSize = 0xFFFF;
  const std::string block = "\1\xff\xff\0\0"s + std::string(kBlockSize, 'x');
  const Bytes streams[] = {Bytes(block), Bytes(block)};
  Inflater inflater(0);
  size_t reads = 0;
  while (reads < 10'000 && inflater.prefix(streams[reads % 2], kBlockSize, kBlockSize).ok()) ++reads;
  const size_t affordable = limits::kInflationWork / (block.size() + kBlockSize);
  EXPECT_NEAR(reads, affordable, 1);
}

TEST(Zip, ChecksTheCrcUnlessItIsZero) {
  EXPECT_ERROR(deflatedZip(kDeflatedLetters, 1000, 1).find("a")->read(), "fails its checksum");
  EXPECT_OK(deflatedZip(kDeflatedLetters, 1000, 0).find("a")->read());
}

TEST(Zip, RefusesEveryTruncationAndARepeatedName) {
  const std::string whole = zipOfOne("a", "content");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_ERROR(ZipReader::open(Bytes(whole.substr(0, size))), "truncated");
  }
  const std::string twice = zipOf([](ZipWriter& zip) {
    EXPECT_OK(zip.add("a", Bytes()));
    EXPECT_OK(zip.add("a", Bytes()));
  });
  EXPECT_ERROR(ZipReader::open(Bytes(twice)), "'a' is in it twice");
}

TEST(Zip, UsesZip64ForSizesAndOffsetsPastFourGigabytes) {
  constexpr uint64_t kLarge = (uint64_t{1} << 32) + 5;
  const TemporaryFolder folder;
  writeFile(folder / "zeros", "PK\3\4");
  std::filesystem::resize_file(folder / "zeros", zip::kLocalHeaderSize + kLarge);
  const ZipEntry zeros{.archive = must(Bytes::fromFile(folder / "zeros")), .size = kLarge, .packedSize = kLarge};

  SparseOutput out(folder / "large.zip");
  ZipWriter writer(out);
  ASSERT_OK(writer.copy("zeros", zeros));
  ASSERT_OK(writer.add("after", Bytes("end"s)));
  ASSERT_OK(writer.finish());

  const ZipReader zip = must(ZipReader::open(must(Bytes::fromFile(folder / "large.zip"))));
  EXPECT_EQ(must(zip.find("zeros")->packed()).size(), kLarge);
  EXPECT_GT(zip.find("after")->headerOffset, kLarge);
  EXPECT_EQ(must(zip.find("after")->read()).view(), "end");
}

}  // namespace
}  // namespace graphmatch
