#include "frameworks/torch/write/weight_plan.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/dialect/weight_keys.h"
#include "frameworks/torch/write/graph_names.h"

namespace graphmatch::pt2 {
namespace {

bool isSameTensor(const Tensor* a, const Tensor* b) { return a && b ? Term::tensor(*a) == Term::tensor(*b) : a == b; }

}  // namespace

WeightPlan::WeightPlan(const Pt2Envelope& envelope, const Interface& interface)
    : envelope_(envelope), interface_(interface) {
  std::array<ViewSet, 2> used;
  for (const Value* input : interface.inputs()) {
    if (!input->isWeight() && input->role() != Role::Object) continue;
    const auto table = static_cast<size_t>(tableOf(input));
    if (isInFile(input)) {
      used[table].insert(input->stored().key);
    } else if (const Tensor* tensor = input->stored().tensor; tensor && (tensor->storage || tensor->byteSize() == 0)) {
      changes_[table].added.push_back(input);
    } else {
      fail("cannot write the new weight ", quote(input->name()), ": it has no data");
    }
  }
  for (const Table table : {Table::Weights, Table::Constants}) dropUnused(table, used[static_cast<size_t>(table)]);
  for (const Table table : {Table::Weights, Table::Constants}) carryTiesOver(table);
  if (changes_[0].added.empty() && changes_[1].added.empty()) return;

  for (const Table table : {Table::Weights, Table::Constants}) {
    for (const std::string_view key : used[static_cast<size_t>(table)]) reserveKey(key);
    for (const TensorTable::Item& item : envelope.table(table).items()) {
      if (!changes(table).dropped.contains(item.key)) reserveKey(item.key);
    }
  }
  for (const Json entry : envelope.graphModule()["module_call_graph"]) modules_.emplace(entry["fqn"].textOr(""));
  for (const Changes& table : changes_) {
    for (const Value* weight : table.added) {
      newKeys_[weight] = claimKey(weight->stored().key.empty() ? weight->name() : weight->stored().key);
    }
  }
}

Table WeightPlan::tableOf(const Value* input) const {
  if (const InputRecord* record = interface_.recordOf(input)) return record->table;
  return input->role() == Role::Parameter || input->role() == Role::Buffer ? Table::Weights : Table::Constants;
}

std::string_view WeightPlan::keyOf(const Value* input) const {
  const auto found = newKeys_.find(input);
  return found == newKeys_.end() ? input->stored().key : found->second;
}

bool WeightPlan::isInFile(const Value* input) const {
  const InputRecord* record = interface_.recordOf(input);
  const Stored& stored = input->stored();
  return record && record->key == stored.key && isSameTensor(record->tensor, stored.tensor);
}

void WeightPlan::dropUnused(Table table, const ViewSet& used) {
  // An entry goes if its input was replaced or erased. One that never had an input, or that is tied to a weight in
  // use, stays in the state dict, unless this is now another program.
  ViewSet orphaned;
  ViewSet replaced;
  for (const InputRecord& record : envelope_.inputs) {
    if (record.table != table) continue;
    const bool isAttached = interface_.inputOf(record)->producer()->attached();
    (isAttached ? replaced : orphaned).insert(record.key);
  }
  absl::flat_hash_set<const Storage*> storagesInUse;
  for (const TensorTable::Item& item : envelope_.table(table).items()) {
    if (used.contains(item.key) && item.tensor) storagesInUse.insert(item.tensor->storage.get());
  }
  for (const TensorTable::Item& item : envelope_.table(table).items()) {
    if (used.contains(item.key)) continue;
    const bool isTied = item.tensor && storagesInUse.contains(item.tensor->storage.get());
    if (interface_.changed() || replaced.contains(item.key) || (orphaned.contains(item.key) && !isTied)) {
      changes_[static_cast<size_t>(table)].dropped.insert(item.key);
    }
  }
}

/// Some releases list only one of several tied weights as an input. The others must not keep its old content.
void WeightPlan::carryTiesOver(Table table) {
  Changes& changes = changes_[static_cast<size_t>(table)];
  absl::flat_hash_map<const Storage*, const Value*> replaced;
  for (const Value* weight : changes.added) {
    const InputRecord* record = interface_.recordOf(weight);
    if (record && record->tensor && record->tensor->storage) replaced.emplace(record->tensor->storage.get(), weight);
  }
  if (replaced.empty()) return;
  ViewSet keysOfInputs;
  for (const InputRecord& record : envelope_.inputs) keysOfInputs.insert(record.key);
  for (const TensorTable::Item& item : envelope_.table(table).items()) {
    const auto weight = item.tensor ? replaced.find(item.tensor->storage.get()) : replaced.end();
    if (weight == replaced.end() || keysOfInputs.contains(item.key) || changes.dropped.contains(item.key)) continue;
    if (!isSameTensor(&*item.tensor, interface_.recordOf(weight->second)->tensor)) continue;
    changes.dropped.insert(item.key);
    tiedKeys_[weight->second].push_back(item.key);
    reserveKey(item.key);
  }
}

std::vector<std::string_view> WeightPlan::allKeysOf(const Value* added) const {
  std::vector<std::string_view> keys = {keyOf(added)};
  if (tiedKeys_.contains(added)) std::ranges::copy(tiedKeys_.at(added), std::back_inserter(keys));
  return keys;
}

void WeightPlan::reserveKey(std::string_view key) {
  keys_.emplace(key);
  for (const std::string_view module : aten::modulesAbove(key)) modules_.emplace(module);
}

/// A key is a path of attributes, so it may neither lead through a tensor nor end at a module.
std::string WeightPlan::claimKey(std::string_view wish) {
  std::string path;
  for (const std::string_view part : split(wish, '.')) {
    if (!path.empty()) path += keys_.contains(path) ? '_' : '.';
    path += modules_.contains(cat(path, part)) && !part.empty() ? std::string(part) : aten::legalAttribute(part);
  }
  std::string key = path;
  for (size_t number = keys_.size(); keys_.contains(key) || modules_.contains(key); ++number) {
    key = cat(path, '_', number);
  }
  reserveKey(key);
  return key;
}

}  // namespace graphmatch::pt2
