#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

/// The numbers of the zip format that its reader and its writer share.
namespace graphmatch::zip {

inline constexpr std::string_view kLocalHeader = "PK\3\4";
inline constexpr std::string_view kCentralHeader = "PK\1\2";
inline constexpr std::string_view kDescriptor = "PK\7\10";
inline constexpr std::string_view kEnd = "PK\5\6";
inline constexpr std::string_view kEnd64 = "PK\6\6";
inline constexpr std::string_view kEnd64Locator = "PK\6\7";

// The sizes of the records, without their names, extra fields and comments.
inline constexpr size_t kLocalHeaderSize = 30;
inline constexpr size_t kCentralHeaderSize = 46;
inline constexpr size_t kEndSize = 22;
inline constexpr size_t kEnd64Size = 56;
inline constexpr size_t kEnd64LocatorSize = 20;

inline constexpr uint16_t kStored = 0;
inline constexpr uint16_t kDeflated = 8;

inline constexpr uint16_t kEncryptedFlag = 0x1;
inline constexpr uint16_t kDescriptorFlag = 0x8;
inline constexpr uint16_t kUtf8Flag = 0x800;

/// A 32-bit field holds this when its value is in the extra field `kZip64Field`.
inline constexpr uint64_t kSeeZip64 = 0xFFFFFFFF;
inline constexpr uint16_t kZip64Field = 1;

/// The CRC-32 of `data`, continued from that of the bytes before it.
uint32_t checksum(std::string_view data, uint32_t before = 0);

}  // namespace graphmatch::zip
