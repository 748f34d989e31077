// Reading, saving and cloning a model that nothing has edited.
#include <algorithm>

#include "base/text.h"
#include "conformance/support.h"
#include "dialect/semantics.h"
#include "formats/codecs.h"
#include "io/format.h"

namespace graphmatch::conformance {
namespace {

TEST_P(Conformance, IsRecognisedByItsContent) {
  forEachFixture([](const std::filesystem::path& file) {
    const std::unique_ptr<Model> model = must(loadModel(Bytes(readFile(file)), file.parent_path() / "nameless"));
    EXPECT_EQ(model->info().format, GetParam().format);
    EXPECT_EQ(model->info().dialect, GetParam().dialect);
    EXPECT_OK(model->verify());
    EXPECT_GT(model->nodeCount(), 0);
    EXPECT_FALSE(model->edited());
  });
}

TEST_P(Conformance, SurvivesARoundTrip) {
  forEachFixture([](const std::filesystem::path& file) {
    const std::unique_ptr<Model> model = must(loadModel(file));
    const Saved saved(*model);
    const std::unique_ptr<Model> reloaded = saved.reload();
    EXPECT_EQ(contentOf(*reloaded), contentOf(*model));
    EXPECT_EQ(Saved(*reloaded).digest(), saved.digest());
    EXPECT_TRUE(!GetParam().keepsBytes || saved.content() == readFile(file));
    EXPECT_OK(checkSavable(*model));
  });
}

TEST_P(Conformance, SurvivesBeingEncodedAnew) {
  forEachFixture([](const std::filesystem::path& file) {
    const std::unique_ptr<Model> model = must(loadModel(file));
    const Saved saved(*model, {.forceReencode = true});
    const std::unique_ptr<Model> reloaded = saved.reload();
    EXPECT_EQ(contentOf(*reloaded), contentOf(*model));
    EXPECT_EQ(Saved(*reloaded, {.forceReencode = true}).digest(), saved.digest());
  });
}

/// What `model` saves as in every format, and in its own when it is encoded anew.
std::string digestOfAllFormats(const Model& model) {
  std::string digest = Saved(model, {.forceReencode = true}).digest();
  for (const Codec* codec : allCodecs())
    append(digest, '\n', Saved(model, {.format = codec->traits().format}).digest());
  return digest;
}

std::vector<const Storage*> storagesOf(const Model& model) {
  std::vector<const Storage*> storages;
  for (size_t id = 0; id < model.valueIdLimit(); ++id) {
    if (const Tensor* tensor = model.valueWithId(id)->stored().tensor) storages.push_back(tensor->storage.get());
  }
  return storages;
}

TEST_P(Conformance, ACloneSharesTheWeightsAndSavesAlike) {
  forEachFixture([](const std::filesystem::path& file) {
    std::unique_ptr<Model> original = must(loadModel(file));
    const std::string expected = digestOfAllFormats(*original);
    const std::unique_ptr<Model> clone = original->clone();
    EXPECT_EQ(storagesOf(*clone), storagesOf(*original));
    original.reset();
    EXPECT_OK(clone->verify());
    EXPECT_FALSE(clone->edited());
    EXPECT_EQ(digestOfAllFormats(*clone), expected);
  });
}

void expectViewOnly(const Model& model, Format format) {
  const Saved saved(model, {.format = format});
  ASSERT_OK(saved.status());
  const std::string content = saved.content();
  const auto view = std::find_if(views().begin(), views().end(), [&](const View& row) { return row.format == format; });
  ASSERT_NE(view, views().end());
  EXPECT_TRUE(view->isWellFormed(content));
  const OperatorNames& names = semanticsOf(model.info().dialect).names();
  for (const Node* node : model.graph().nodes())
    EXPECT_THAT(content, testing::HasSubstr(std::string(names.plainName(node->op()))));
  EXPECT_ERROR(loadModel(Bytes(content), "view"), "pass the model");
}

void expectPartialView(const Model& model, Format format) {
  const CapturedLog warnings;
  const std::unique_ptr<Model> reloaded = Saved(model, {.format = format}).reload();
  EXPECT_EQ(reloaded->info().format, format);
  EXPECT_EQ(reloaded->graph().size(), model.graph().size());
  const bool changesMeaning = model.info().dialect != Dialect::Generic;
  EXPECT_TRUE(!changesMeaning || warnings.text().find("only a view") != std::string::npos) << warnings.text();
}

void expectWhole(const Model& model, Format format) {
  const Saved saved(model, {.format = format});
  const std::unique_ptr<Model> reloaded = saved.reload();
  EXPECT_EQ(reloaded->info().dialect, model.info().dialect);
  EXPECT_EQ(reloaded->nodeCount(), model.nodeCount());
  for (const Node* node : model.graph().nodes())
    EXPECT_EQ(callCount(*reloaded, node->op()), callCount(model, node->op()));
}

TEST_P(Conformance, IsShownInEveryOtherFormatOrRefused) {
  forEachFixture([](const std::filesystem::path& file) {
    const std::unique_ptr<Model> model = must(loadModel(file));
    for (const Codec* codec : allCodecs()) {
      const Format format = codec->traits().format;
      if (format == GetParam().format) continue;
      if (format == Format::Svg) continue;  // It is DOT, laid out by a program that may be missing.
      SCOPED_TRACE(nameOf(format));
      // The framework's own tests convert between its formats.
      const bool isRelative = std::ranges::count(codec->traits().relatives, GetParam().format) > 0 ||
                              std::ranges::count(codecOf(GetParam().format).traits().relatives, format) > 0;
      if (isRelative) continue;
      switch (codec->traits().reach) {
        case Codec::Reach::OwnModels:
          EXPECT_ERROR(Saved(*model, {.format = format}).status(), "translating operators between frameworks");
          break;
        case Codec::Reach::OthersAsView: expectPartialView(*model, format); break;
        case Codec::Reach::AllModels: expectWhole(*model, format); break;
        case Codec::Reach::ViewOnly: expectViewOnly(*model, format); break;
      }
    }
  });
}

}  // namespace
}  // namespace graphmatch::conformance
