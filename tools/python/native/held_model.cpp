#include "held_model.h"

#include <algorithm>

#include "interpreter.h"

namespace gm::python {
namespace {

constexpr int kIdBits = 32;

uint32_t idIn(Handle handle) { return static_cast<uint32_t>(handle); }

/// An id, with the number of times that it was given back. So a handle from an undone edit never finds a newer node.
Handle handleFor(uint32_t id, const std::vector<size_t>& reusedIds) {
  const Handle reuses = std::upper_bound(reusedIds.begin(), reusedIds.end(), id) - reusedIds.begin();
  return (reuses << kIdBits) | id;
}

/// Whether `node` is attached, and so is each node that holds its graph.
bool isInModel(const graphmatch::Node* node) {
  for (; node; node = node->graph().owner()) {
    if (!node->attached()) return false;
  }
  return true;
}

}  // namespace

Access::Access(HeldModel& held, Kind kind) : held_(held) {
  const bool isInUse = held.depth_ > 0;
  if (isInUse && held.user_ != std::this_thread::get_id())
    throw Failure("another thread is using this model; give each thread a clone");
  if (isInUse && kind == Kind::Edit) throw Failure("a callback may only look at the model that it was called for");
  if (held.files_.own) held.files_.own->requireUnchanged();
  if (kind == Kind::Edit) requireUnchangedData();
  held.user_ = std::this_thread::get_id();
  ++held.depth_;
}

void Access::requireUnchangedData() const {
  for (const WatchedFile& file : held_.files_.data) file.requireUnchanged();
}

Handle Access::handleOf(const graphmatch::Node* node) const { return handleFor(node->id(), held_.reusedNodeIds_); }

Handle Access::handleOf(const graphmatch::Value* value) const { return handleFor(value->id(), held_.reusedValueIds_); }

graphmatch::Node* Access::node(Handle handle) const {
  graphmatch::Node* node = model().nodeWithId(idIn(handle));
  if (!node || handleOf(node) != handle) throw StaleError("the edit that made this node was undone");
  if (!isInModel(node)) throw StaleError(graphmatch::quote(node->label()) + " is no longer in the model");
  return node;
}

graphmatch::Value* Access::value(Handle handle) const {
  graphmatch::Value* value = model().valueWithId(idIn(handle));
  if (!value || handleOf(value) != handle) throw StaleError("the edit that made this value was undone");
  if (!isInModel(value->producer())) throw StaleError(graphmatch::quote(value->name()) + " is no longer in the model");
  return value;
}

// A clone keeps all ids, so the handles from before the transaction are good for it.
Transaction::~Transaction() {
  if (!before_) return;
  held_.reusedNodeIds_.push_back(before_->nodeIdLimit());
  held_.reusedValueIds_.push_back(before_->valueIdLimit());
  held_.model_ = std::move(before_);
}

}  // namespace gm::python
