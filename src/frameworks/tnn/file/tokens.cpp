#include "frameworks/tnn/file/tokens.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace graphmatch::tnn {
namespace {

constexpr std::array kNumberedDTypes = {DType::F32,  DType::F16, DType::I8, DType::I32,
                                        DType::BF16, DType::I64, DType::U32};

bool endsWord(char c) { return static_cast<unsigned char>(c) <= ' ' || c == '"' || c == ','; }

}  // namespace

std::string_view takeWord(std::string_view& text) {
  text.remove_prefix(std::find_if_not(text.begin(), text.end(), endsWord) - text.begin());
  const std::string_view word = text.substr(0, std::find_if(text.begin(), text.end(), endsWord) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

std::vector<std::string_view> wordsOf(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::string_view word = takeWord(text); !word.empty(); word = takeWord(text)) words.push_back(word);
  return words;
}

std::string asWord(std::string_view text) {
  std::string word(text.empty() ? "_" : text);
  std::replace_if(word.begin(), word.end(), endsWord, '_');
  return word;
}

Term literalOf(std::string_view word) {
  if (const std::optional<int64_t> number = parseInt(word)) return Term::integer(*number);
  if (const std::optional<double> number = parseDouble(word)) return Term::floating(*number);
  return Term::string(word);
}

std::vector<const Parameter*> namedTokens(std::string_view type) {
  std::vector<const Parameter*> tokens;
  const std::vector<const Signature*> signatures = builtinSignatures(Dialect::Tnn, type);
  if (signatures.empty()) return tokens;
  for (const Parameter& parameter : signatures.front()->parameters) {
    if (parameter.attribute) tokens.push_back(&parameter);
  }
  return tokens;
}

DType dtypeNumbered(int64_t number) {
  return number >= 0 && number < std::ssize(kNumberedDTypes) ? kNumberedDTypes.at(number) : DType::Unknown;
}

std::optional<int64_t> numberOf(DType dtype) {
  const int64_t number = std::find(kNumberedDTypes.begin(), kNumberedDTypes.end(), dtype) - kNumberedDTypes.begin();
  return number < std::ssize(kNumberedDTypes) ? std::optional(number) : std::nullopt;
}

}  // namespace graphmatch::tnn
