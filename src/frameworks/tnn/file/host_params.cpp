#include "frameworks/tnn/file/host_params.h"

#include <algorithm>

#include "base/status.h"
#include "ir/spelling.h"

namespace graphmatch::tnn {
namespace {

/// The wire tags that tell empty lists apart.
constexpr uint16_t kFloatList = 1;
constexpr uint16_t kStringList = 2;

struct TermMaker {
  Arena& arena;

  Term operator()(bool flag) const { return Term::boolean(flag); }
  Term operator()(int64_t number) const { return Term::integer(number); }
  Term operator()(double number) const { return Term::floating(number); }
  Term operator()(const std::string& text) const { return Term::string(text); }
  Term operator()(const std::vector<int64_t>& items) const { return listOf(items); }
  Term operator()(const std::vector<double>& items) const { return listOf(items).withWire(kFloatList); }
  Term operator()(const std::vector<std::string>& items) const { return listOf(items).withWire(kStringList); }

  template <typename Item>
  Term listOf(const std::vector<Item>& items) const {
    std::vector<Term> terms(items.size());
    std::transform(items.begin(), items.end(), terms.begin(), *this);
    return Term::list(arena.copy(std::span<const Term>(terms)));
  }
};

bool isIntegral(const Term& term) { return term.is(Term::Kind::Int) || term.is(Term::Kind::Bool); }
bool isTextual(const Term& term) { return term.is(Term::Kind::String) || term.is(Term::Kind::Enum); }

template <typename Item, typename Get>
LayerParam::Content itemsOf(const Term& list, Get get) {
  std::vector<Item> items;
  for (const Term& item : list.items()) items.emplace_back((item.*get)());
  return items;
}

}  // namespace

Term termOf(const LayerParam::Content& content, Arena& arena) { return std::visit(TermMaker{arena}, content); }

absl::StatusOr<LayerParam::Content> contentOf(const Term& term) {
  using Content = LayerParam::Content;
  if (term.is(Term::Kind::Bool)) return Content(term.asBool());
  if (term.is(Term::Kind::Int)) return Content(term.asInt());
  if (term.is(Term::Kind::Float)) return Content(term.asFloat());
  if (isTextual(term)) return Content(std::string(term.text()));
  const auto all = [&](auto holds) {
    return term.is(Term::Kind::List) && std::all_of(term.items().begin(), term.items().end(), holds);
  };
  if (term.wire() == kStringList && all(isTextual)) return itemsOf<std::string>(term, &Term::text);
  if (term.wire() != kFloatList && all(isIntegral)) return itemsOf<int64_t>(term, &Term::asInt);
  if (all(std::mem_fn(&Term::isNumber))) return itemsOf<double>(term, &Term::asFloat);
  if (all(isTextual)) return itemsOf<std::string>(term, &Term::text);
  return invalid("a layer cannot have the parameter ", spell(term));
}

}  // namespace graphmatch::tnn
