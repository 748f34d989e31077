#include "pattern/literal_words.h"

#include <limits>
#include <numbers>

#include "base/word_list.h"
#include "dialect/semantics.h"

namespace graphmatch {

std::optional<Term> literalNamed(std::string_view word) {
  for (const Semantics* dialect : allSemantics()) {
    const std::string_view prefix = dialect->traits().hostLiteralPrefix;
    if (word.starts_with(prefix)) word.remove_prefix(prefix.size());
  }
  if (isAmong(word, "none None")) return Term();
  if (isAmong(word, "true True")) return Term::boolean(true);
  if (isAmong(word, "false False")) return Term::boolean(false);
  if (word == "inf") return Term::floating(std::numeric_limits<double>::infinity());
  if (word == "nan") return Term::floating(std::numeric_limits<double>::quiet_NaN());
  if (word == "pi") return Term::floating(std::numbers::pi);
  if (word == "strided") return Term::enumerator(Term::EnumKind::Layout, "strided");
  for (const std::string_view format : {"contiguous_format", "preserve_format", "channels_last", "channels_last_3d"}) {
    if (word == format) return Term::enumerator(Term::EnumKind::MemoryFormat, format);
  }
  const std::optional<DType> dtype = dtypeNamed(word);
  return dtype ? std::optional(Term::dtype(*dtype)) : std::nullopt;
}

}  // namespace graphmatch
