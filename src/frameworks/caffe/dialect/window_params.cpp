#include "frameworks/caffe/dialect/window_params.h"

#include "base/text.h"

namespace graphmatch::caffe {
namespace {

struct ByAxis {
  Term height;
  Term width;

  bool operator==(const ByAxis& other) const = default;
};

std::optional<Term> paramOf(const Node& layer, std::string_view name) {
  const Term* given = layer.argument(name);
  return given && !given->isNone() ? std::optional(*given) : std::nullopt;
}

/// What `stride` says, which is one number or a list of one or two.
std::optional<ByAxis> jointFormOf(const Node& layer, std::string_view name) {
  const std::optional<Term> given = paramOf(layer, name);
  if (!given) return std::nullopt;
  if (!given->is(Term::Kind::List)) return ByAxis{*given, *given};
  const std::span<const Term> items = given->items();
  if (items.empty()) return std::nullopt;
  return items.size() <= 2 ? ByAxis{items.front(), items.back()} : ByAxis();
}

/// What `stride_h` and `stride_w` say. Of the two, only a padding may be left out, and is then 0.
std::optional<ByAxis> separateFormOf(const Node& layer, std::string_view name) {
  const std::optional<Term> height = paramOf(layer, cat(name, "_h"));
  const std::optional<Term> width = paramOf(layer, cat(name, "_w"));
  if (!height && !width) return std::nullopt;
  return ByAxis{height.value_or(Term::integer(0)), width.value_or(Term::integer(0))};
}

}  // namespace

std::optional<ImpliedArgument> impliedWindowParam(const Node& layer, std::string_view name) {
  if (name == "stride" || name == "pad") {
    const std::optional<ByAxis> separate = separateFormOf(layer, name);
    if (!separate) return std::nullopt;
    const Term ofBoth = separate->height == separate->width ? separate->height : Term();
    return ImpliedArgument{ofBoth, name == "pad" ? "pad_h" : "stride_h"};
  }
  if (name != "pad_h" && name != "pad_w") return std::nullopt;
  const std::optional<ByAxis> joint = jointFormOf(layer, "pad");
  if (!joint) return std::nullopt;
  return ImpliedArgument{name == "pad_h" ? joint->height : joint->width, "pad"};
}

bool statesTwice(const Node& layer, std::string_view name) {
  const std::optional<ByAxis> joint = jointFormOf(layer, name);
  return joint && joint == separateFormOf(layer, name);
}

}  // namespace graphmatch::caffe
