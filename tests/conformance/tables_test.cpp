#include <algorithm>

#include "base/text.h"
#include "conformance/support.h"
#include "dialect/semantics.h"
#include "dialect/signature.h"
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

TEST(ConformanceTables, EverySignatureParsesAndCanBeFound) {
  ASSERT_FALSE(signatureTables().empty());
  for (const EmbeddedFile& table : signatureTables()) {
    const auto isOwner = [&](const Semantics* semantics) { return semantics->traits().name == table.name; };
    const auto owner = std::find_if(allSemantics().begin(), allSemantics().end(), isOwner);
    ASSERT_NE(owner, allSemantics().end()) << "no dialect is called " << table.name;
    size_t lines = 0;
    for (const std::string_view line : split(table.text, '\n')) {
      if (line.empty() || line.starts_with('#')) continue;
      ASSERT_OK(parseSignature(line)) << line;
      ++lines;
    }
    const Dialect dialect = (*owner)->traits().dialect;
    size_t found = 0;
    for (const std::string_view name : builtinOperatorNames(dialect)) found += builtinSignatures(dialect, name).size();
    EXPECT_EQ(found, lines) << "sort the signatures of " << table.name << " by name";
  }
}

TEST(ConformanceTables, EveryFormatNamesFixturesOrIsAView) {
  for (const Codec* codec : allCodecs()) {
    const Codec::Traits& traits = codec->traits();
    if (traits.format == Format::Svg) continue;  // The row of DOT stands for it.
    const auto isIt = [&](const auto& row) { return row.format == traits.format; };
    const bool hasRow = traits.reach == Codec::Reach::ViewOnly
                            ? std::any_of(views().begin(), views().end(), isIt)
                            : std::any_of(frameworks().begin(), frameworks().end(), isIt);
    EXPECT_TRUE(hasRow) << "give the format " << nameOf(traits.format) << " a row in tests/conformance/frameworks.cpp";
    for (const std::string_view name : traits.names) EXPECT_EQ(must(formatNamed(name)), traits.format) << name;
  }
}

}  // namespace
}  // namespace graphmatch::conformance
