// The public ways to get rules from a text or a file.
#include <functional>

#include "base/encoding.h"
#include "graphmatch/base/bytes.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/text/parser.h"
#include "text/rule_reader.h"

namespace graphmatch {
namespace {

/// `error`, or a better one if the file is binary. A comment may hold any bytes, so only a failed read asks this.
absl::Status unlessBinary(std::string_view fileName, std::string_view start, const absl::Status& error) {
  if (isText(decodeStart(start))) return error;
  return invalid(printable(fileName), ": this is binary data, not a pattern; are the model and the pattern swapped?");
}

absl::Status checkSize(std::string_view fileName, std::string_view start, uint64_t size) {
  if (size <= limits::kRuleFileBytes) return absl::OkStatus();
  return unlessBinary(
      fileName, start,
      overLimit(printable(fileName), ": a rule file has at most ", limits::kRuleFileBytes >> 20, " MB"));
}

using Reading = std::vector<Rule> (*)(const std::shared_ptr<const Source>&);

absl::StatusOr<std::vector<Rule>> parseWith(Reading read, std::string_view text, std::string_view fileName) {
  GM_RETURN_IF_ERROR(checkSize(fileName, text, text.size()));
  const auto source = std::make_shared<const Source>(fileName, text);
  auto rules = catchingSyntaxErrors(*source, [&] { return read(source); });
  if (!rules.ok()) return unlessBinary(fileName, text, rules.status());
  return rules;
}

absl::StatusOr<std::vector<Rule>> loadWith(Reading read, const std::filesystem::path& path) {
  const std::string name = path == "-" ? "stdin" : path.string();
  GM_ASSIGN_OR_RETURN(const Bytes bytes, Bytes::fromFile(path, std::bind_front(checkSize, name)));
  return parseWith(read, bytes.view(), name);
}

}  // namespace

absl::StatusOr<std::vector<Rule>> parseRules(std::string_view text, std::string_view fileName) {
  return parseWith(readRuleFile, text, fileName);
}

absl::StatusOr<std::vector<Rule>> loadRules(const std::filesystem::path& path) { return loadWith(readRuleFile, path); }

absl::StatusOr<std::vector<Rule>> parseSupported(std::string_view text, std::string_view fileName) {
  return parseWith(readSupportList, text, fileName);
}

absl::StatusOr<std::vector<Rule>> loadSupported(const std::filesystem::path& path) {
  return loadWith(readSupportList, path);
}

}  // namespace graphmatch
