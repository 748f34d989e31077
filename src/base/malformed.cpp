#include "base/malformed.h"

#include <string>

#include <absl/strings/cord.h>

namespace graphmatch {
namespace {

// The payload repeats the fault, which stays at the end of the message while `within` adds context.
constexpr char kFaultPayload[] = "graphmatch/fault";

}  // namespace

absl::Status malformed(std::string_view fault) {
  const std::string text(fault);
  absl::Status status = absl::DataLossError(text);
  status.SetPayload(kFaultPayload, absl::Cord(text));
  return status;
}

absl::Status reworded(const absl::Status& status, FaultWording wording) {
  const auto fault = status.GetPayload(kFaultPayload);
  if (!fault) return status;
  const std::string message = messageOf(status);
  const std::string context = message.substr(0, message.size() - fault->size());
  const absl::Status worded = wording(std::string(*fault));
  return {worded.code(), context + messageOf(worded)};
}

}  // namespace graphmatch
