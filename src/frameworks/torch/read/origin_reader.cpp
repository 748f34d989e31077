#include "frameworks/torch/read/origin_reader.h"

#include <algorithm>
#include <cstring>

#include <absl/container/inlined_vector.h>

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/schema.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

// The text around the path of a traceback's frame, as JSON escapes it.
constexpr std::string_view kBeforePath = R"(File \")";
constexpr std::string_view kBeforeLine = R"(\", line )";

using Positions = absl::InlinedVector<size_t, 4>;

/// The positions of the commas in `text`; if `outermost`, only of those outside brackets.
Positions commasIn(std::string_view text, bool outermost) {
  Positions commas;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == '[') ++depth;
    if (text[i] == ')' || text[i] == ']') --depth;
    if (text[i] == ',' && (depth == 0 || !outermost)) commas.push_back(i);
  }
  return commas;
}

/// Takes `key,path,class` off `stack`. Nothing is escaped, so a semicolon before the class is part of a name.
std::optional<std::string_view> takeFrame(std::string_view& stack) {
  const size_t first = stack.find(',');
  const size_t second = first == std::string_view::npos ? first : stack.find(',', first + 1);
  if (second == std::string_view::npos) return std::nullopt;
  const std::string_view frame = stack.substr(0, stack.find(';', second));
  stack.remove_prefix(std::min(frame.size() + 1, stack.size()));
  return frame;
}

Scope splitFrame(std::string_view frame, const Scope* parent) {
  Positions commas = commasIn(frame, true);
  if (commas.size() != 2) commas = commasIn(frame, false);
  // A class has no comma. A key has those of its path, or none at all.
  const size_t last = commas.back();
  const size_t middle = commas[(commas.size() - 2) / 2];
  const size_t firstPart = frame.substr(middle + 1).find(',');
  const bool keyRepeatsPath = frame.substr(0, commas.front()).ends_with(frame.substr(middle + 1, firstPart));
  const size_t first = commas.size() % 2 == 0 && keyRepeatsPath ? middle : commas.front();
  return {parent, frame.substr(first + 1, last - first - 1), frame.substr(last + 1), frame.substr(0, first)};
}

bool isInsidePyTorch(std::string_view path) {
  return path.starts_with("torch/") || path.find("/torch/") != std::string_view::npos ||
         path.find(R"(\\torch\\)") != std::string_view::npos || path.starts_with("<eval_with_key>");
}

/// Where the last `File \"` starts. Looking for its one rare character first is many times faster than `rfind`.
size_t findLastFrame(std::string_view trace) {
  while (const void* quote = trace.empty() ? nullptr : ::memrchr(trace.data(), '"', trace.size())) {
    trace = {trace.data(), static_cast<const char*>(quote) + 1};
    if (trace.ends_with(kBeforePath)) return trace.size() - kBeforePath.size();
    trace.remove_suffix(1);
  }
  return std::string_view::npos;
}

/// `model.py:12` for the innermost frame of a still escaped traceback that is not PyTorch's own, else the innermost.
std::string sourceLineOf(std::string_view trace) {
  std::string_view file;
  std::string_view line;
  for (size_t at = findLastFrame(trace); at != std::string_view::npos; at = findLastFrame(trace)) {
    const std::string_view frame = trace.substr(at + kBeforePath.size());
    trace = trace.substr(0, at);
    const size_t pathEnd = frame.find(kBeforeLine);
    if (pathEnd == std::string_view::npos) continue;
    const std::string_view path = frame.substr(0, pathEnd);
    const bool isAuthors = !isInsidePyTorch(path);
    if (isAuthors || file.empty()) {
      file = path.substr(path.rfind('/') + 1);
      line = frame.substr(pathEnd + kBeforeLine.size());
    }
    if (isAuthors) break;
  }
  if (file.empty()) return {};
  line = line.substr(0, line.find_first_not_of("0123456789"));
  if (file.find('\\') == std::string_view::npos) return cat(file, ':', line);
  const JsonDocument escaped(cat("[\"", file, "\"]"));
  const std::string_view path = (*escaped.root().begin()).text();
  return cat(path.substr(path.rfind('\\') + 1), ':', line);
}

}  // namespace

const Origin* OriginReader::read(Json metadata) {
  if (!metadata.isObject()) return nullptr;
  const auto [known, isNew] = sourceLines_.try_emplace(metadata["stack_trace"].raw());
  if (isNew) known->second = model_.intern(sourceLineOf(known->first));
  return model_.intern(Origin{scopeOf(metadata["nn_module_stack"]), known->second, metadata.raw()});
}

const Scope* OriginReader::scopeOf(Json stack) {
  if (!stack.isString()) return nullptr;
  if (stack.raw() == lastStack_) return lastScope_;
  lastStack_ = stack.raw();
  const auto [known, isNew] = scopes_.try_emplace(lastStack_);
  if (isNew) known->second = decodeStack(stack.text());
  lastScope_ = known->second;
  return lastScope_;
}

const Scope* OriginReader::decodeStack(std::string_view stack) {
  const Scope* scope = nullptr;
  int depth = 0;
  while (const std::optional<std::string_view> text = takeFrame(stack)) {
    if (++depth > limits::kTermNesting) {
      failWith(overLimit("modules nest more than ", limits::kTermNesting, " levels deep"));
    }
    const Scope*& known = frames_[{scope, *text}];
    if (!known) known = model_.intern(splitFrame(*text, scope));
    scope = known;
  }
  return scope;
}

Annotations readAnnotations(Json metadata) {
  const Json custom = metadata["custom"];
  if (!custom.isString() || custom.raw().find("graphmatch_") == std::string_view::npos) return {};
  if (!custom.text().starts_with('{')) return {};
  const JsonDocument document(custom.text());
  const Json rule = document.root()[kRuleKey];
  const auto positionsIn = [&](std::string_view key) {
    std::vector<int64_t> positions;
    for (const Json position : document.root()[key]) positions.push_back(position.maybeInteger().value_or(-1));
    return positions;
  };
  return {std::string(rule.isString() ? rule.text() : ""), document.root()[kBodyKey].maybeInteger(),
          positionsIn(kUnknownStridesKey), positionsIn(kUnknownOffsetsKey)};
}

}  // namespace graphmatch::pt2
