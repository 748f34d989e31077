#include <absl/container/flat_hash_map.h>

#include "base/failure.h"
#include "codecs/pickle/pickle.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

/// Keeps to the instructions that a restricted unpickler, made for weights, knows, unless the objects came from others.
class Pickler {
 public:
  Pickle run(const PyObject* root) {
    put(PickleOpcode::Proto, 2, 1);
    write(root, 0);
    put(PickleOpcode::Stop);
    return std::move(pickle_);
  }

 private:
  using Kind = PyObject::Kind;

  void put(PickleOpcode opcode, uint64_t operand = 0, int width = 0) {
    pickle_.bytes += static_cast<char>(opcode);
    for (int i = 0; i < width; ++i) pickle_.bytes += static_cast<char>(operand >> (8 * i));
  }

  void write(const PyObject* object, int depth) {
    if (depth > limits::kTermNesting)
      failWith(overLimit("a pickle nests more than ", limits::kTermNesting, " levels deep"));
    if (const auto found = memo_.find(object); found != memo_.end())
      return put(PickleOpcode::LongBinGet, found->second, 4);
    construct(*object, depth + 1);
    if (object->is(Kind::Int)) return;
    const size_t slot = nextSlot_++;
    memo_[object] = slot;
    put(PickleOpcode::LongBinPut, slot, 4);
    if (!object->added.empty())
      writeBatch(object->added, object->is(Kind::Set) ? PickleOpcode::AddItems : PickleOpcode::Appends, depth + 1);
    if (!object->entries.empty()) writeBatch(object->entries, PickleOpcode::SetItems, depth + 1);
    if (!object->state) return;
    write(object->state, depth + 1);
    put(PickleOpcode::Build);
  }

  void construct(const PyObject& object, int depth) {
    if (!object.opcode.empty()) {
      pickle_.bytes += object.opcode;
      return;
    }
    switch (object.kind) {
      case Kind::Scalar: return put(PickleOpcode::None);
      case Kind::Int: return writeInteger(object.number);
      case Kind::String:
        put(PickleOpcode::BinUnicode, object.text.size(), 4);
        return append(pickle_.bytes, object.text);
      case Kind::Global: put(PickleOpcode::Global); return append(pickle_.bytes, object.text, '\n');
      case Kind::Tuple: return writeBatch(object.parts, PickleOpcode::Tuple, depth);
      case Kind::FrozenSet: return writeBatch(object.parts, PickleOpcode::FrozenSet, depth);
      case Kind::List: return put(PickleOpcode::EmptyList);
      case Kind::Set: return put(PickleOpcode::EmptySet);
      case Kind::Dict: return put(PickleOpcode::EmptyDict);
      case Kind::Call: return writeParts(object, PickleOpcode::Reduce, depth);
      case Kind::New:
        return writeParts(object, object.parts.size() == 2 ? PickleOpcode::NewObj : PickleOpcode::NewObjEx, depth);
      case Kind::Persistent:
        pickle_.persistent.push_back(&object);
        return writeParts(object, PickleOpcode::BinPersId, depth);
    }
  }

  void writeInteger(int64_t number) {
    if (number == static_cast<int32_t>(number)) return put(PickleOpcode::BinInt, number, 4);
    put(PickleOpcode::Long1, 8, 1);
    for (int i = 0; i < 8; ++i) pickle_.bytes += static_cast<char>(number >> (8 * i));
  }

  void writeParts(const PyObject& object, PickleOpcode last, int depth) {
    for (const PyObject* part : object.parts) write(part, depth);
    put(last);
  }

  void writeBatch(const std::vector<const PyObject*>& objects, PickleOpcode last, int depth) {
    put(PickleOpcode::Mark);
    for (const PyObject* object : objects) write(object, depth);
    put(last);
  }

  Pickle pickle_;
  absl::flat_hash_map<const PyObject*, size_t> memo_;
  size_t nextSlot_ = 0;
};

}  // namespace

Pickle toPickle(const PyObject* root) { return Pickler().run(root); }

}  // namespace graphmatch
