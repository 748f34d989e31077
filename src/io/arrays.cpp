#include "graphmatch/io/arrays.h"

#include <absl/strings/ascii.h>

#include "base/log.h"
#include "base/malformed.h"
#include "codecs/zip/reader.h"
#include "codecs/zip/writer.h"
#include "io/npy.h"
#include "ir/names.h"

namespace graphmatch {
namespace {

constexpr std::string_view kArrayExtension = ".npy";

absl::Status corruptArrays(std::string_view fault) { return invalid("the archive is truncated or corrupt: ", fault); }

/// What `work` returns, with the path before an error.
template <typename Work>
auto aboutFile(const std::filesystem::path& path, const Work& work) {
  return guarded(corruptArrays, [&]() -> absl::StatusOr<decltype(work())> {
    return inContext([&] { return printable(path.string()); }, work);
  });
}

std::vector<NamedTensor> readArchive(const Bytes& file) {
  if (npy::recognises(file.view())) fail("this is one array without a name; pass it as --input NAME=FILE");
  if (!file.view().starts_with("PK")) fail("this is not a .npz file; write one with numpy.savez");
  const ZipReader archive = orFail(ZipReader::open(file));
  std::vector<NamedTensor> arrays;
  for (const ZipEntry& entry : archive.entries()) {
    std::string_view name = entry.name;
    if (name.ends_with('/')) continue;
    if (!name.ends_with(kArrayExtension))
      fail("the entry ", quote(name), " is no array; write the file with numpy.savez");
    name.remove_suffix(kArrayExtension.size());
    arrays.push_back(
        {std::string(name), inContext([&] { return quote(name); }, [&] { return npy::read(orFail(entry.read())); })});
  }
  return arrays;
}

void writeArchive(const std::vector<NamedTensor>& arrays, Output& out) {
  ZipWriter archive(out);
  UniqueNames names;
  for (const NamedTensor& array : arrays) {
    orFail(archive.addStreamed(cat(names.claim(array.name), kArrayExtension), [&](Output& entry) {
      npy::write(array.tensor, entry);
      return absl::OkStatus();
    }));
  }
  orFail(archive.finish());
}

}  // namespace

absl::StatusOr<Tensor> loadArray(const std::filesystem::path& path) {
  GM_ASSIGN_OR_RETURN(const Bytes file, Bytes::fromFile(path));
  return aboutFile(path, [&] {
    if (file.view().starts_with("PK")) fail("this is an archive of arrays; pass it as --inputs FILE");
    return npy::read(file);
  });
}

absl::StatusOr<std::vector<NamedTensor>> loadArrays(const std::filesystem::path& path) {
  GM_ASSIGN_OR_RETURN(const Bytes file, Bytes::fromFile(path));
  return aboutFile(path, [&] { return readArchive(file); });
}

absl::Status addArrays(const std::vector<NamedTensor>& arrays, const std::filesystem::path& path, OutputSet& outputs) {
  const std::string shown = printable(path.string());
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  const bool isSingle = extension == kArrayExtension;
  if (!isSingle && !extension.empty() && extension != ".npz")
    return invalid(shown, ": arrays are written as .npz or .npy");
  if (isSingle && arrays.size() != 1)
    return invalid(shown, ": a .npy holds one array, not ", arrays.size(), "; write a .npz");
  return outputs.add(path, [&](Output& out) {
    return guarded([&] {
      for (const auto& [name, tensor] : arrays) {
        const DType stored = npy::storedDtypeOf(tensor.dtype);
        if (stored != tensor.dtype)
          warn("NumPy has no ", nameOf(tensor.dtype), ", so ", quote(name), " is written as ", nameOf(stored));
      }
      if (isSingle) {
        npy::write(arrays[0].tensor, out);
      } else {
        writeArchive(arrays, out);
      }
      return absl::OkStatus();
    });
  });
}

absl::Status saveArrays(const std::vector<NamedTensor>& arrays, const std::filesystem::path& path) {
  OutputSet outputs;
  GM_RETURN_IF_ERROR(outputs.stage([&] { return addArrays(arrays, path, outputs); }));
  return outputs.commit();
}

}  // namespace graphmatch
