#include "base/status.h"
#include "fuzz/entry.h"
#include "graphmatch/subgraph/plugin.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

constexpr std::string_view kTarget = R"(graph(%x: f32[1, 4, 2, 2]):
    %a = Conv(%x, group=1)
    %b, %c = Split(%a)
    %d = Relu(%c)
    %e = Concat(%b, %d)
    %y = Add(%e, %a)
    return (%y, %d)
)";

/// Whatever plugins are read must leave a model sound, whether they apply or fail.
void checkPlugins(std::string_view text) {
  PluginRegistry registry;
  if (!registry.addJson(text).ok()) return;
  for (const PluginOptions& options : {PluginOptions(), PluginOptions{Layout::Nhwc, 2}}) {
    const auto model = readTextModel(kTarget, "target.txt");
    GM_CHECK(model.ok());
    registry.apply(**model, options).IgnoreError();
    GM_CHECK((*model)->verify().ok() && (*model)->graph().outputs().size() == 2);
  }
}

}  // namespace

void checkInput(std::string_view input) { checkPlugins(input); }

}  // namespace graphmatch
