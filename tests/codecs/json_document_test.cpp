#include "base/text.h"
#include "codecs/json/document.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

TEST(JsonDocument, CountsTheChildrenOfShortAndLongValuesAlike) {
  for (const size_t count : {0, 1, 340, 341, 342, 5000}) {
    const std::string items = join(std::vector<std::string_view>(count, R"({"a": 1, "b": []})"), ", ");
    const JsonDocument document(cat(R"({"before": 0, "items": [)", items, "]}"));
    EXPECT_EQ(document.root().size(), 2U);
    EXPECT_EQ(document.root()["items"].size(), count);
  }
}

}  // namespace
}  // namespace graphmatch
