#pragma once

#include <string_view>
#include <utility>

#include "graphmatch/base/output.h"

// Outputs that store nothing.
namespace graphmatch {

/// Discards what it is given, and never touches a mapped range.
class NullOutput final : public Output {
 private:
  absl::Status drain(std::string_view /*text*/) override { return absl::OkStatus(); }
  size_t drainMapped(const Bytes& bytes) override { return bytes.size(); }
};

/// Whether nobody will see what is written to `out`, so that work such as checksums can be saved.
inline bool discards(const Output& out) { return dynamic_cast<const NullOutput*>(&out) != nullptr; }

/// Fails at the first byte that differs from those expected.
class ComparingOutput final : public Output {
 public:
  explicit ComparingOutput(Bytes expected) : expected_(std::move(expected)) {}

 private:
  absl::Status drain(std::string_view text) override {
    const Bytes part = expected_.slice(0, text.size());
    const bool same = part.view() == text;
    part.releasePages();
    expected_ = expected_.slice(text.size());
    return same ? absl::OkStatus() : absl::CancelledError("the content differs");
  }

  Bytes expected_;
};

}  // namespace graphmatch
