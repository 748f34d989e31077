#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/operators.h"
#include "pattern/rule_data.h"

// Which arguments the operators of a pattern's call can have.
namespace graphmatch {

/// The signatures of the operators that `call` of `rule` names. For any operator, they are the dialect's and those
/// that the rule's file declares.
std::vector<const Signature*> signaturesOf(const RuleData& rule, const Pattern::Call& call, Operators& operators);

/// "; did you mean ...?" with the parameter of `signatures` that `keyword` resembles most; or nothing.
std::string suggestParameter(std::string_view keyword, const std::vector<const Signature*>& signatures);

/// Whether `call` also stands for an operator without a signature.
bool lacksSignature(const Pattern::Call& call, Operators& operators);

/// Whether some operator of `call`, in some overload or version, may take as many positional arguments as it has.
bool mayTakePositions(const Pattern::Call& call, Operators& operators);

/// The keywords of a rule's pattern that no operator of their call is known to take: by a signature, in any overload or
/// version, or by a node of the model. A call with no signature at all has none.
class UnknownKeywords {
 public:
  UnknownKeywords(const RuleData& rule, Operators& operators);

  bool contains(const Pattern::Call& call, std::string_view keyword) const;

 private:
  std::vector<std::pair<const Pattern::Call*, std::string_view>> keywords_;
};

}  // namespace graphmatch
