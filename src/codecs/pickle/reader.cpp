#include <absl/container/flat_hash_map.h>

#include "codecs/pickle/pickle.h"
#include "frameworks/torch/archive/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

/// The pickle machine, with records in place of imports and calls.
class Unpickler {
 public:
  Unpickler(std::string_view pickle, PyHeap& heap, Tally& tally) : rest_(pickle), heap_(heap), tally_(tally) {}

  const PyObject* run() {
    for (size_t steps = 0;; ++steps) {
      if (steps > 4 * limits::kPickleItems) failTooLarge();
      instruction_ = rest_.data();
      const auto opcode = static_cast<Opcode>(takeNumber(1));
      if (opcode == Opcode::Stop) return pop();
      if (!runScalar(opcode) && !runConstructor(opcode) && !runUpdate(opcode) && !runBookkeeping(opcode)) {
        failCorrupt("a pickle has the unknown instruction ", static_cast<int>(opcode));
      }
    }
  }

 private:
  using Kind = PyObject::Kind;
  using Objects = std::vector<const PyObject*>;

  [[noreturn]] static void failMalformed() { failCorrupt("a pickle is malformed"); }
  [[noreturn]] static void failTooLarge() {
    failWith(overLimit("the pickles have more than ", limits::kPickleItems, " items"));
  }

  bool runScalar(Opcode opcode) {
    switch (opcode) {
      case Opcode::None: pushScalar(Kind::Scalar); break;
      case Opcode::NewFalse: pushInt(0); break;
      case Opcode::NewTrue: pushInt(1); break;
      case Opcode::BinInt1: pushInt(takeNumber(1)); break;
      case Opcode::BinInt2: pushInt(takeNumber(2)); break;
      case Opcode::BinInt: pushSigned(4); break;
      case Opcode::Long1: pushSigned(takeNumber(1)); break;
      case Opcode::Long4: pushSigned(takeNumber(4)); break;
      case Opcode::BinFloat: pushScalar(Kind::Scalar, take(8)); break;
      case Opcode::ShortBinString:
      case Opcode::ShortBinUnicode: pushScalar(Kind::String, take(takeNumber(1))); break;
      case Opcode::BinString:
      case Opcode::BinUnicode: pushScalar(Kind::String, take(takeNumber(4))); break;
      case Opcode::BinUnicode8: pushScalar(Kind::String, take(takeNumber(8))); break;
      case Opcode::ShortBinBytes: pushScalar(Kind::Scalar, take(takeNumber(1))); break;
      case Opcode::BinBytes: pushScalar(Kind::Scalar, take(takeNumber(4))); break;
      case Opcode::ByteArray8:
      case Opcode::BinBytes8: pushScalar(Kind::Scalar, take(takeNumber(8))); break;
      default: return false;
    }
    return true;
  }

  bool runConstructor(Opcode opcode) {
    switch (opcode) {
      case Opcode::EmptyTuple: pushNew(Kind::Tuple, {}); break;
      case Opcode::Tuple1: pushNew(Kind::Tuple, popLast(1)); break;
      case Opcode::Tuple2: pushNew(Kind::Tuple, popLast(2)); break;
      case Opcode::Tuple3: pushNew(Kind::Tuple, popLast(3)); break;
      case Opcode::Tuple: pushNew(Kind::Tuple, popToMark()); break;
      case Opcode::FrozenSet: pushNew(Kind::FrozenSet, popToMark()); break;
      case Opcode::EmptyList: pushNew(Kind::List, {}); break;
      case Opcode::EmptySet: pushNew(Kind::Set, {}); break;
      case Opcode::EmptyDict: pushNew(Kind::Dict, {}); break;
      case Opcode::Reduce: pushNew(Kind::Call, popLast(2)); break;
      case Opcode::NewObj: pushNew(Kind::New, popLast(2)); break;
      case Opcode::NewObjEx: pushNew(Kind::New, popLast(3)); break;
      case Opcode::BinPersId: pushNew(Kind::Persistent, popLast(1)); break;
      case Opcode::Global: {
        const std::string_view module = takeLine();
        pushGlobal(module, takeLine());
        break;
      }
      case Opcode::StackGlobal: {
        const Objects names = popLast(2);
        pushGlobal(names[0]->text, names[1]->text);
        break;
      }
      default: return false;
    }
    return true;
  }

  bool runUpdate(Opcode opcode) {
    switch (opcode) {
      case Opcode::Append: extendTop(&PyObject::added, popLast(1)); break;
      case Opcode::AddItems:
      case Opcode::Appends: extendTop(&PyObject::added, popToMark()); break;
      case Opcode::SetItem: extendTop(&PyObject::entries, popLast(2)); break;
      case Opcode::SetItems: extendTop(&PyObject::entries, popToMark()); break;
      case Opcode::Build: {
        const PyObject* state = pop();
        top()->state = state;
        break;
      }
      default: return false;
    }
    return true;
  }

  bool runBookkeeping(Opcode opcode) {
    switch (opcode) {
      case Opcode::Proto: take(1); break;
      case Opcode::Frame: take(8); break;
      case Opcode::Mark: marks_.push_back(stack_.size()); break;
      case Opcode::Pop: pop(); break;
      case Opcode::PopMark: popToMark(); break;
      case Opcode::Dup: push(top()); break;
      case Opcode::BinPut: remember(takeNumber(1)); break;
      case Opcode::LongBinPut: remember(takeNumber(4)); break;
      case Opcode::Memoize: remember(memo_.size()); break;
      case Opcode::BinGet: recall(takeNumber(1)); break;
      case Opcode::LongBinGet: recall(takeNumber(4)); break;
      default: return false;
    }
    return true;
  }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) failMalformed();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint64_t takeNumber(size_t width) {
    const std::string_view bytes = take(width);
    uint64_t number = 0;
    while (width-- > 0) number = number << 8 | static_cast<unsigned char>(bytes[width]);
    return number;
  }

  std::string_view takeLine() {
    const std::string_view line = take(rest_.find('\n'));
    take(1);
    return line;
  }

  void push(PyObject* object) {
    if (++tally_.pickleItems > limits::kPickleItems) failTooLarge();
    stack_.push_back(object);
  }

  void pushNew(Kind kind, Objects parts) { push(heap_.make(kind, std::move(parts))); }

  void pushScalar(Kind kind, std::string_view text = {}) {
    pushNew(kind, {});
    top()->text = text;
    top()->opcode = {instruction_, static_cast<size_t>(rest_.data() - instruction_)};
  }

  void pushInt(uint64_t bits) {
    pushScalar(Kind::Int);
    top()->number = static_cast<int64_t>(bits);
  }

  void pushSigned(uint64_t width) {
    if (width > 8) return pushScalar(Kind::Scalar, take(width));
    const uint64_t sign = width == 0 ? 0 : uint64_t{1} << (8 * width - 1);
    pushInt((takeNumber(width) ^ sign) - sign);
  }

  void pushGlobal(std::string_view module, std::string_view name) {
    // Names are copied, and the memo would let a short pickle repeat a long one without end.
    constexpr size_t kBytesPerItem = 16;
    if (module.size() + name.size() > limits::kPickledNameLength) failMalformed();
    tally_.pickleItems += (module.size() + name.size()) / kBytesPerItem;
    push(heap_.global(module, name));
  }

  PyObject* top() {
    if (stack_.empty()) failMalformed();
    return stack_.back();
  }

  const PyObject* pop() { return popLast(1).front(); }

  Objects popLast(size_t count) {
    if (count > stack_.size()) failMalformed();
    Objects popped(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }

  Objects popToMark() {
    if (marks_.empty() || marks_.back() > stack_.size()) failMalformed();
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return popLast(count);
  }

  void extendTop(Objects PyObject::*member, const Objects& more) {
    Objects& objects = top()->*member;
    objects.insert(objects.end(), more.begin(), more.end());
    if (top()->entries.size() % 2 != 0) failMalformed();
  }

  void remember(uint64_t slot) {
    if (memo_.size() > limits::kPickleItems) failTooLarge();
    memo_[slot] = top();
  }

  void recall(uint64_t slot) {
    const auto found = memo_.find(slot);
    if (found == memo_.end()) failMalformed();
    push(found->second);
  }

  std::string_view rest_;
  PyHeap& heap_;
  Tally& tally_;
  const char* instruction_ = nullptr;
  std::vector<PyObject*> stack_;
  std::vector<size_t> marks_;
  absl::flat_hash_map<uint64_t, PyObject*> memo_;
};

}  // namespace

const PyObject* unpickle(std::string_view pickle, PyHeap& heap, Tally& tally) {
  return Unpickler(pickle, heap, tally).run();
}

}  // namespace graphmatch::pt2
