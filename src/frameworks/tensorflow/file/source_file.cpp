#include "frameworks/tensorflow/file/source_file.h"

#include <algorithm>

namespace graphmatch::tensorflow {

bool isDerived(std::string_view attribute, const Signature& signature) {
  const auto mentions = [&](const auto& port) {
    return port.typeVariable == attribute || port.lengthVariable == attribute;
  };
  if (attribute.empty() || signature.find(attribute)) return false;
  return std::ranges::any_of(signature.parameters, mentions) || std::ranges::any_of(signature.results, mentions);
}

}  // namespace graphmatch::tensorflow
