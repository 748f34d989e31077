#include <algorithm>

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "graphmatch/rules/builtin.h"

namespace gm {

Exit run(const RulesOptions& options) {
  if (!options.name.empty()) {
    print(orFail(graphmatch::builtinRuleText(options.name)));
    return Exit::Done;
  }
  constexpr size_t kNameWidth = 18;
  std::string list;
  for (const graphmatch::BuiltinRuleSet& set : graphmatch::builtinRuleSets()) {
    list += paint(set.name, Colour::Bold);
    list.append(kNameWidth - std::min(set.name.size(), kNameWidth - 1), ' ');
    list += set.summary;
    list += '\n';
  }
  print(list);
  return Exit::Done;
}

}  // namespace gm
