#include <algorithm>

#include "conformance/support.h"
#include "dialect/semantics.h"
#include "formats/codecs.h"

namespace graphmatch::conformance {
namespace {

TEST(ConformanceTables, EveryDialectNamesFixtures) {
  for (const Semantics* semantics : allSemantics()) {
    const DialectTraits& traits = semantics->traits();
    const auto speaksIt = [&](const Framework& row) { return row.dialect == traits.dialect; };
    EXPECT_TRUE(std::any_of(frameworks().begin(), frameworks().end(), speaksIt))
        << "give the dialect " << traits.name << " a row in tests/conformance/frameworks.cpp";
    EXPECT_EQ(&semanticsOf(traits.dialect), semantics) << traits.name << " is out of order in the table of dialects";
  }
}

TEST(ConformanceTables, EveryFormatNamesFixturesOrIsAView) {
  for (const Codec* codec : allCodecs()) {
    const Codec::Traits& traits = codec->traits();
    const auto isIt = [&](const auto& row) { return row.format == traits.format; };
    const bool hasRow = traits.scope == Codec::Scope::ViewOnly
                            ? std::any_of(views().begin(), views().end(), isIt)
                            : std::any_of(frameworks().begin(), frameworks().end(), isIt);
    EXPECT_TRUE(hasRow) << "give the format " << nameOf(traits.format) << " a row in tests/conformance/frameworks.cpp";
    for (const std::string_view name : traits.names) EXPECT_EQ(must(formatNamed(name)), traits.format) << name;
  }
}

}  // namespace
}  // namespace graphmatch::conformance
