#include "edit_steps.h"

#include <array>

#include "console.h"
#include "graphmatch/edit/edit.h"
#include "graphmatch/io/arrays.h"
#include "words.h"

namespace gm {
namespace {

using graphmatch::Model;
using Apply = std::function<absl::Status(Model&)>;

constexpr std::array<EditFlag, 8> kEditFlags = {{
    {"--rename", "OLD=NEW", "An input, output, value, weight or node"},
    {"--add-output", "T[=TYPE]", "Also return this value"},
    {"--drop-output", "T", "No longer return it, and drop what only it needs"},
    {"--set", "NODE:ARG=VALUE", "One argument, as a rule spells it"},
    {"--weight", "NAME=FILE.npy", "Replace the content of a weight"},
    {"--weights", "FILE.npz", "The same for each array, by its name"},
    {"--bypass", "NODE", "Its readers read its first operand instead"},
    {"--strip-weights", nullptr, "Drop the data of large weights, for a bug report"},
}};

Apply setting(const std::string& word) {
  const auto [place, value] = assignmentIn(word, "--set", "NODE:ARG=VALUE");
  const size_t colon = place.rfind(':');
  if (colon == 0 || colon == std::string::npos || colon + 1 == place.size())
    throw Failure("--set: expected NODE:ARG=VALUE, found " + graphmatch::quote(word));
  return [node = place.substr(0, colon), argument = place.substr(colon + 1), value = value](Model& model) {
    return graphmatch::setArgument(model, node, argument, value);
  };
}

absl::Status stripAndTell(Model& model) {
  const absl::StatusOr<size_t> count = graphmatch::stripWeights(model);
  if (count.ok()) note("stripped " + graphmatch::counted(*count, "weight"));
  return count.status();
}

}  // namespace

std::span<const EditFlag> editFlags() { return kEditFlags; }

void addEditStep(const std::string& flag, const std::string& word, EditOptions& options) {
  const auto add = [&](Apply apply) {
    options.steps.push_back({word.empty() ? flag : flag + " " + graphmatch::printable(word), std::move(apply)});
  };
  if (flag == "--rename") {
    add([names = assignmentIn(word, flag, "OLD=NEW")](Model& model) {
      return graphmatch::rename(model, names.first, names.second);
    });
  } else if (flag == "--add-output") {
    for (const TypedName& output : typedNamesIn(word, flag))
      add([output](Model& model) { return graphmatch::addOutput(model, output.name, output.type); });
  } else if (flag == "--drop-output") {
    for (const std::string& name : namesIn(word))
      add([name](Model& model) { return graphmatch::dropOutput(model, name); });
  } else if (flag == "--set") {
    add(setting(word));
  } else if (flag == "--weight") {
    const auto [name, path] = assignmentIn(word, flag, "NAME=FILE.npy");
    options.files.push_back(path);
    add([name = name, path = path](Model& model) {
      return graphmatch::setWeights(model, {{name, orFail(graphmatch::loadArray(path))}});
    });
  } else if (flag == "--weights") {
    options.files.push_back(word);
    add([word](Model& model) { return graphmatch::setWeights(model, orFail(graphmatch::loadArrays(word))); });
  } else if (flag == "--bypass") {
    for (const std::string& name : namesIn(word)) add([name](Model& model) { return graphmatch::bypass(model, name); });
  } else {
    add(stripAndTell);
  }
}

}  // namespace gm
