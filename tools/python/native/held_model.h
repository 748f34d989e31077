#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "graphmatch/ir/model.h"
#include "mapped_file.h"

namespace gm::python {

/// What Python has in place of a pointer to a node or a value. A graph goes by its return node.
using Handle = uint64_t;

/// A model that Python owns. The only way to it is an `Access`.
class HeldModel {
 public:
  struct Files {
    std::optional<WatchedFile> own;  ///< If it is mapped.
    std::vector<WatchedFile> data;
  };

  explicit HeldModel(std::unique_ptr<graphmatch::Model> model, Files files = {})
      : model_(std::move(model)), files_(std::move(files)) {}

 private:
  friend class Access;
  friend class Transaction;

  std::unique_ptr<graphmatch::Model> model_;
  Files files_;

  // The thread that is using the model, and how many of its calls are. The GIL guards both.
  std::thread::id user_;
  int depth_ = 0;

  // For each transaction that was undone, the first id that it gave back. They never decrease.
  std::vector<size_t> reusedNodeIds_;
  std::vector<size_t> reusedValueIds_;
};

/// One call's use of a model. Make and destroy it with the GIL. Everything here throws Failure.
class Access {
 public:
  /// A callback may read the model whose command called it, but not edit it.
  enum class Kind : uint8_t { Read, Edit };

  explicit Access(HeldModel& held, Kind kind = Kind::Read);
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access() { --held_.depth_; }

  graphmatch::Model& model() const { return *held_.model_; }

  /// Whatever reads weights calls it first. An access for editing has done so.
  void requireUnchangedData() const;

  Handle handleOf(const graphmatch::Node* node) const;
  Handle handleOf(const graphmatch::Value* value) const;
  Handle handleOf(const graphmatch::Graph* graph) const { return handleOf(graph->returnNode()); }

  /// They throw StaleError for what is no longer in the model.
  graphmatch::Node* node(Handle handle) const;
  graphmatch::Value* value(Handle handle) const;
  graphmatch::Graph* graph(Handle handle) const { return &node(handle)->graph(); }

  HeldModel clone() const { return HeldModel(model().clone(), held_.files_); }

 private:
  friend class Transaction;
  HeldModel& held_;
};

/// Undoes all edits that are made during its life, unless it is committed. It needs no GIL.
class Transaction {
 public:
  explicit Transaction(const Access& access) : held_(access.held_), before_(held_.model_->clone()) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() { before_.reset(); }

 private:
  HeldModel& held_;
  std::unique_ptr<graphmatch::Model> before_;
};

}  // namespace gm::python
