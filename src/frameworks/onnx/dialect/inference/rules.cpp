#include "frameworks/onnx/dialect/inference/rules.h"

#include "base/string_map.h"
#include "base/word_list.h"

namespace graphmatch::onnx::inference {
namespace {

ViewMap<Rule> indexRules() {
  ViewMap<Rule> rules;
  for (const RuleRows rows : {elementwiseRules(), reshapingRules(), indexingRules(), imageRules(), layerRules(),
                              transformerRules(), signalRules(), sequenceRules()}) {
    rules.merge(indexByWords<Rule>(rows));
  }
  return rules;
}

}  // namespace

Rule ruleFor(std::string_view op) {
  static const ViewMap<Rule> kRules = indexRules();
  return findOrNull(kRules, op);
}

}  // namespace graphmatch::onnx::inference
