#include "frameworks/caffe/file/selection.h"

#include <algorithm>

#include "base/text.h"
#include "base/word_list.h"
#include "codecs/prototext/scalars.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

bool isTrainingPhase(const prototext::Field& phase) {
  if (!isAmong(phase.value, "TRAIN TEST 0 1")) phase.failAtValue("a phase is TRAIN or TEST, without quotes");
  return isAmong(phase.value, "TRAIN 0");
}

StateRule ruleOfMergedStage() { return {.stages = {std::string(kMergedStage)}}; }
StateRule ruleOfOtherStages() { return {.notStages = {std::string(kMergedStage)}}; }

}  // namespace

NetState NetState::withStage(std::string_view stage) const {
  NetState state = *this;
  state.stages.emplace_back(stage);
  return state;
}

std::string NetState::describe() const {
  std::string text = cat("the ", isTraining ? "TRAIN" : "TEST", " net");
  if (level != 0) append(text, " of level ", level);
  if (!stages.empty()) append(text, " with the stage ", join(stages, " and ", quote));
  return text;
}

StateRule StateRule::of(const prototext::Field& rule) {
  StateRule parsed;
  for (const prototext::Field& field : rule.fields()) {
    if (field.name == "phase") {
      parsed.isTraining = isTrainingPhase(field);
    } else if (field.name == "min_level" || field.name == "max_level") {
      (field.name == "min_level" ? parsed.minLevel : parsed.maxLevel) = field.integer();
    } else if (field.name == "stage" || field.name == "not_stage") {
      std::vector<std::string>& stages = field.name == "stage" ? parsed.stages : parsed.notStages;
      if (stages.size() == limits::kCaffeParams)
        field.fail(cat("a rule has at most ", limits::kCaffeParams, " stages"));
      stages.push_back(field.text());
    } else {
      field.fail(cat("a rule has a phase, min_level, max_level, stage or not_stage, and no ", quote(field.name)));
    }
  }
  return parsed;
}

bool StateRule::isMetBy(const NetState& state) const {
  const auto isSet = [&](const std::string& stage) {
    return std::ranges::find(state.stages, stage) != state.stages.end();
  };
  const bool fitsLevel = minLevel.value_or(state.level) <= state.level && state.level <= maxLevel.value_or(state.level);
  return isTraining.value_or(state.isTraining) == state.isTraining && fitsLevel && std::ranges::all_of(stages, isSet) &&
         std::ranges::none_of(notStages, isSet);
}

NetState StateRule::example() const {
  return {isTraining.value_or(false), minLevel.value_or(maxLevel.value_or(0)), stages};
}

std::string StateRule::spell() const {
  std::string text = "{";
  if (isTraining) append(text, " phase: ", *isTraining ? "TRAIN" : "TEST");
  if (minLevel) append(text, " min_level: ", *minLevel);
  if (maxLevel) append(text, " max_level: ", *maxLevel);
  for (const std::string& stage : stages) append(text, " stage: ", prototext::spellString(stage));
  for (const std::string& stage : notStages) append(text, " not_stage: ", prototext::spellString(stage));
  return text + " }";
}

bool Selection::selects(const NetState& state) const {
  const auto isMet = [&](const StateRule& rule) { return rule.isMetBy(state); };
  return include.empty() ? std::ranges::none_of(exclude, isMet) : std::ranges::any_of(include, isMet);
}

Selection Selection::asMember() const {
  Selection member = *this;
  if (include.empty()) member.exclude.push_back(ruleOfMergedStage());
  for (StateRule& rule : member.include) rule.notStages.emplace_back(kMergedStage);
  return member;
}

Selection Selection::asStandIn() const {
  Selection standIn = *this;
  for (StateRule& rule : standIn.include) rule.stages.emplace_back(kMergedStage);
  if (!exclude.empty()) standIn.exclude.push_back(ruleOfOtherStages());
  if (include.empty() && exclude.empty()) standIn.include.push_back(ruleOfMergedStage());
  return standIn;
}

Selection Selection::withoutMerging() const {
  Selection plain = *this;
  std::erase(plain.exclude, ruleOfMergedStage());
  std::erase(plain.exclude, ruleOfOtherStages());
  if (include == std::vector{ruleOfMergedStage()}) plain.include.clear();
  for (StateRule& rule : plain.include) {
    std::erase(rule.stages, kMergedStage);
    std::erase(rule.notStages, kMergedStage);
  }
  return plain;
}

std::string Selection::spell() const {
  const auto spellRule = [](const StateRule& rule) { return rule.spell(); };
  return cat(exclude.empty() ? "" : "not ", join(exclude.empty() ? include : exclude, " ", spellRule));
}

}  // namespace graphmatch::caffe
