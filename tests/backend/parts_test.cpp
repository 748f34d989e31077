#include <map>

#include <absl/strings/str_replace.h>

#include "backend/random_chip.h"
#include "graphmatch/backend/backend.h"
#include "subgraph/support.h"
#include "support/random_programs.h"

namespace graphmatch {
namespace {

/// Each part gets copies, as it would from files.
std::vector<SeededRun::Elements> resultsOfParts(const Parts& parts, SeededRun& machine) {
  std::map<std::string, SeededRun::Elements> values;
  for (const std::string& input : parts.inputs()) values[input] = machine.draw().integers();
  for (size_t index = 0; index < parts.parts().size(); ++index) {
    const Parts::Part& part = parts.parts()[index];
    const std::unique_ptr<Model> model = must(parts.model(index));
    EXPECT_EQ(namesOf(model->graph().inputs()), join(part.inputs, " "));
    compute::Data inputs;
    for (const std::string& input : part.inputs)
      inputs.emplace_back(reshape(compute::Array::ofIntegers(values.at(input)), {2, 2}));
    const compute::Data outputs = SeededRun(*model).run(model->graph(), inputs);
    for (size_t i = 0; i < outputs.size(); ++i) values[part.outputs.at(i)] = outputs[i].array.integers();
  }
  std::vector<SeededRun::Elements> results;
  for (const std::string& output : parts.outputs()) results.push_back(values.at(output));
  return results;
}

TEST(Parts, OfRandomProgramsGiveTheResultsOrAreRefused) {
  const CapturedLog log;
  size_t splitCount = 0;
  const uint32_t seeds = seedCount(1500);
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    // A part has a generator of its own, and a copy has other strides for `contiguous` to go by.
    const std::string program =
        absl::StrReplaceAll(randomProgram(dice), {{"rand_like", "clone"}, {"contiguous", "alias"}});
    const std::string chip = join(randomChip(dice), "\n");
    SCOPED_TRACE(cat("seed ", seed, ": ", chip, '\n', program));
    const std::unique_ptr<Model> model = modelOf(program);
    const absl::StatusOr<Parts> parts = Parts::of(*model, must(parseSupported(chip)));
    if (!parts.ok()) {
      ASSERT_THAT(errorOf(parts), testing::HasSubstr("writes"));
      continue;
    }
    std::vector<SeededRun::Elements> expected = SeededRun::resultsOf(*model, false);
    expected.resize(model->graph().outputs().size());
    SeededRun machine(*model);
    ASSERT_EQ(resultsOfParts(*parts, machine), expected);
    if (parts->parts().size() > 1) ++splitCount;
  }
  EXPECT_GT(splitCount, seeds / 25);
}

}  // namespace
}  // namespace graphmatch
