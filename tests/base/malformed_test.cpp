#include "base/malformed.h"

#include "support/testing.h"

namespace graphmatch {
namespace {

absl::Status brokenRecipe(std::string_view fault) { return invalid("the recipe is broken: ", fault, "; cook again"); }

TEST(Malformed, TheFrameworkWordsTheFaultBehindItsContext) {
  const absl::Status status = guarded(brokenRecipe, [] {
    inContext([] { return "step 2"; }, [] { failMalformed("it lacks ", 3, " eggs"); });
    return absl::OkStatus();
  });
  EXPECT_EQ(status, invalid("step 2: the recipe is broken: it lacks 3 eggs; cook again"));
}

TEST(Malformed, OtherResultsPassUnchanged) {
  const absl::Status other = absl::DataLossError("it lacks eggs");
  EXPECT_EQ(guarded(brokenRecipe, [&]() -> absl::StatusOr<int> { failWith(other); }).status(), other);
  EXPECT_EQ(guarded(brokenRecipe, []() -> absl::StatusOr<int> { return 3; }).value_or(0), 3);
}

}  // namespace
}  // namespace graphmatch
