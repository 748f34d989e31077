#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace graphmatch::tnn {

/// What a graph holds and a .tnnproto cannot: each kind of thing, with the first place that has it.
class Losses {
 public:
  void add(const std::string& what, std::string_view where) {
    const auto isSameKind = [&](const Loss& loss) { return loss.what == what; };
    if (std::none_of(losses_.begin(), losses_.end(), isSameKind)) losses_.push_back({what, where});
  }

  bool empty() const { return losses_.empty(); }

  /// `weights ('conv1'), symbolic sizes ('x')`.
  std::string toString() const {
    return join(losses_, ", ", [](const Loss& loss) { return cat(loss.what, " (", quote(loss.where), ')'); });
  }

 private:
  struct Loss {
    std::string what;
    std::string_view where;
  };

  std::vector<Loss> losses_;
};

}  // namespace graphmatch::tnn
