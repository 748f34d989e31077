#include <absl/container/flat_hash_map.h>

#include "codecs/pickle/pickle.h"
#include "frameworks/torch/archive/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

/// Keeps to the instructions that PyTorch's restricted unpickler knows, unless the objects came from others.
class Pickler {
 public:
  Pickle run(const PyObject* root) {
    put(Opcode::Proto, 2, 1);
    write(root, 0);
    put(Opcode::Stop);
    return std::move(pickle_);
  }

 private:
  using Kind = PyObject::Kind;

  void put(Opcode opcode, uint64_t operand = 0, int width = 0) {
    pickle_.bytes += static_cast<char>(opcode);
    for (int i = 0; i < width; ++i) pickle_.bytes += static_cast<char>(operand >> (8 * i));
  }

  void write(const PyObject* object, int depth) {
    if (depth > limits::kTermNesting)
      failWith(overLimit("a pickle nests more than ", limits::kTermNesting, " levels deep"));
    if (const auto found = memo_.find(object); found != memo_.end()) return put(Opcode::LongBinGet, found->second, 4);
    construct(*object, depth + 1);
    if (object->is(Kind::Int)) return;
    const size_t slot = nextSlot_++;
    memo_[object] = slot;
    put(Opcode::LongBinPut, slot, 4);
    if (!object->added.empty())
      writeBatch(object->added, object->is(Kind::Set) ? Opcode::AddItems : Opcode::Appends, depth + 1);
    if (!object->entries.empty()) writeBatch(object->entries, Opcode::SetItems, depth + 1);
    if (!object->state) return;
    write(object->state, depth + 1);
    put(Opcode::Build);
  }

  void construct(const PyObject& object, int depth) {
    if (!object.opcode.empty()) {
      pickle_.bytes += object.opcode;
      return;
    }
    switch (object.kind) {
      case Kind::Scalar: return put(Opcode::None);
      case Kind::Int: return writeInteger(object.number);
      case Kind::String: put(Opcode::BinUnicode, object.text.size(), 4); return append(pickle_.bytes, object.text);
      case Kind::Global: put(Opcode::Global); return append(pickle_.bytes, object.text, '\n');
      case Kind::Tuple: return writeBatch(object.parts, Opcode::Tuple, depth);
      case Kind::FrozenSet: return writeBatch(object.parts, Opcode::FrozenSet, depth);
      case Kind::List: return put(Opcode::EmptyList);
      case Kind::Set: return put(Opcode::EmptySet);
      case Kind::Dict: return put(Opcode::EmptyDict);
      case Kind::Call: return writeParts(object, Opcode::Reduce, depth);
      case Kind::New: return writeParts(object, object.parts.size() == 2 ? Opcode::NewObj : Opcode::NewObjEx, depth);
      case Kind::Persistent: pickle_.persistent.push_back(&object); return writeParts(object, Opcode::BinPersId, depth);
    }
  }

  void writeInteger(int64_t number) {
    if (number == static_cast<int32_t>(number)) return put(Opcode::BinInt, number, 4);
    put(Opcode::Long1, 8, 1);
    for (int i = 0; i < 8; ++i) pickle_.bytes += static_cast<char>(number >> (8 * i));
  }

  void writeParts(const PyObject& object, Opcode last, int depth) {
    for (const PyObject* part : object.parts) write(part, depth);
    put(last);
  }

  void writeBatch(const std::vector<const PyObject*>& objects, Opcode last, int depth) {
    put(Opcode::Mark);
    for (const PyObject* object : objects) write(object, depth);
    put(last);
  }

  Pickle pickle_;
  absl::flat_hash_map<const PyObject*, size_t> memo_;
  size_t nextSlot_ = 0;
};

}  // namespace

Pickle toPickle(const PyObject* root) { return Pickler().run(root); }

}  // namespace graphmatch::pt2
