#include "frameworks/torch/dialect/names.h"

#include <algorithm>

#include "base/text.h"
#include "base/word_list.h"

namespace graphmatch::aten {
namespace {

constexpr std::string_view kAten = "aten.";
constexpr std::string_view kHigherOrder = "higher_order.";

// In-place operators that differ from the operator without the underscore, in their arguments or their dtype.
constexpr std::string_view kWithoutOutOfPlaceForm =
    "normal_ bernoulli_ eq_ ne_ lt_ le_ gt_ ge_ less_ less_equal_ greater_ greater_equal_ not_equal_ logical_and_ "
    "logical_or_ logical_xor_ logical_not_";

/// Whether `op` is `name`, or `name` and an overload.
bool isOverloadOf(std::string_view name, std::string_view op) {
  if (!op.starts_with(name)) return false;
  return op.size() == name.size() || (op.rfind('.') == name.size() && name.find('.') != std::string_view::npos);
}

class AtenNames final : public OperatorNames {
 public:
  bool covers(std::string_view name, std::string_view op) const override {
    if (isOverloadOf(name, op) || isOverloadOf(cat(kAten, name), op)) return true;
    return op == cat(kHigherOrder, name) || name == cat(op, ".default");
  }

  std::string_view familyOf(std::string_view op) const override { return op.substr(0, op.find('.', op.find('.') + 1)); }

  std::string_view baseName(std::string_view op) const override { return op.starts_with(kAten) ? atenName(op) : op; }

  std::string qualified(std::string_view name) const override {
    return name.starts_with(kAten) ? std::string(name) : cat(kAten, name);
  }

  std::string completed(std::string_view name) const override {
    const bool lacksOverload = std::count(name.begin(), name.end(), '.') == 1 && !isPythonCallable(name);
    return cat(name, lacksOverload ? ".default" : "");
  }

  std::string outOfPlace(std::string_view op) const override {
    const std::string_view name = atenName(op);
    if (!name.ends_with('_') || name.ends_with("__") || isAmong(name, kWithoutOutOfPlaceForm)) return "";
    return std::string(op).erase(kAten.size() + name.size() - 1, 1);
  }

  bool isReserved(std::string_view name) const override {
    return name.starts_with(kAten) || name.find('.') == std::string_view::npos;
  }

  bool isUnlisted(std::string_view name) const override {
    return isAmong(name, "cond while_loop map_impl scan wrap_with_autocast wrap_with_set_grad_enabled flex_attention");
  }

  std::string_view versionKey(std::string_view /*op*/) const override { return "torch"; }
  std::string versionName(int64_t version) const override { return cat("PyTorch ", version / 100, '.', version % 100); }

  /// `aten.add.Tensor` is `aten.add`, and `higher_order.cond` is `cond`.
  std::string_view label(std::string_view op) const override {
    const size_t lastDot = op.rfind('.');
    if (isPythonCallable(op)) return op.substr(lastDot + 1);
    return op.find('.') == lastDot ? op : op.substr(0, lastDot);
  }

  std::string_view shortLabel(std::string_view op) const override {
    const std::string_view name = label(op);
    return name.starts_with(kAten) ? name.substr(kAten.size()) : name;
  }

  std::string_view overloadOf(std::string_view op) const override {
    const size_t lastDot = op.rfind('.');
    if (op.find('.') == lastDot || isPythonCallable(op)) return {};
    return op.substr(lastDot + 1);
  }
};

}  // namespace

const OperatorNames& operatorNames() {
  static const AtenNames names;
  return names;
}

std::string_view atenName(std::string_view op) {
  if (!op.starts_with(kAten)) return {};
  op.remove_prefix(kAten.size());
  return op.substr(0, op.find('.'));
}

bool isPythonCallable(std::string_view op) {
  return op.starts_with(kHigherOrder) || op.starts_with("_operator.") || op.starts_with("math.") ||
         op.starts_with("torch.");
}

}  // namespace graphmatch::aten
