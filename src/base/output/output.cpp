#include "graphmatch/base/output.h"

#include <utility>

#include "base/peek.h"

namespace graphmatch {
namespace {

constexpr size_t kBufferSize = size_t{1} << 16;
constexpr size_t kStreamChunk = size_t{8} << 20;

}  // namespace

Output::Output() : buffer_(kBufferSize) {}

void Output::deliver(std::string_view text) {
  if (status_.ok() && !text.empty()) status_ = drain(text);
  drained_ += text.size();
}

absl::Status Output::flush() {
  deliver({buffer_.data(), std::exchange(used_, 0)});
  return status_;
}

void Output::writeLarge(std::string_view text) {
  flush().IgnoreError();
  if (text.size() < buffer_.size()) return write(text);
  deliver(text);
}

void Output::stream(const Bytes& bytes) {
  if (bytes.size() < buffer_.size()) return write(peek(bytes));
  const size_t sent = flush().ok() && bytes.fileRange() ? drainMapped(bytes) : 0;
  drained_ += sent;
  for (size_t at = sent; at < bytes.size(); at += kStreamChunk) {
    const Bytes chunk = bytes.slice(at, kStreamChunk);
    deliver(chunk.view());
    chunk.releasePages();
  }
}

std::string StringOutput::take() {
  flush().IgnoreError();
  return std::exchange(text_, {});
}

absl::Status StringOutput::drain(std::string_view text) {
  text_ += text;
  return absl::OkStatus();
}

}  // namespace graphmatch
