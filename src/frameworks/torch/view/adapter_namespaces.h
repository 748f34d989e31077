#pragma once

#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "views/explorer/namespaces.h"

namespace graphmatch::pt2 {

/// Groups boxes as Model Explorer's PyTorch adapter does: under the class and the name of each module around them, and
/// the weights with the inputs.
class AdapterNamespaces final : public explorer::Namespaces {
 public:
  using Namespaces::Namespaces;

  std::string_view of(const explorer::Box& box) override;

 private:
  std::string_view ofScope(const Scope* scope);

  absl::flat_hash_map<const Scope*, std::string> byScope_;
};

}  // namespace graphmatch::pt2
