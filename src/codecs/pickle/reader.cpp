#include <absl/container/flat_hash_map.h>

#include "base/malformed.h"
#include "codecs/pickle/pickle.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

/// The pickle machine, with records in place of imports and calls.
class Unpickler {
 public:
  Unpickler(std::string_view pickle, PyHeap& heap, size_t& itemCount)
      : rest_(pickle), heap_(heap), itemCount_(itemCount) {}

  const PyObject* run() {
    for (size_t steps = 0;; ++steps) {
      if (steps > 4 * limits::kPickleItems) failTooLarge();
      instruction_ = rest_.data();
      const auto opcode = static_cast<PickleOpcode>(takeNumber(1));
      if (opcode == PickleOpcode::Stop) return pop();
      if (!runScalar(opcode) && !runConstructor(opcode) && !runUpdate(opcode) && !runBookkeeping(opcode)) {
        failMalformed("a pickle has the unknown instruction ", static_cast<int>(opcode));
      }
    }
  }

 private:
  using Kind = PyObject::Kind;
  using Objects = std::vector<const PyObject*>;

  [[noreturn]] static void failBadStream() { failMalformed("a pickle is malformed"); }
  [[noreturn]] static void failTooLarge() {
    failWith(overLimit("the pickles have more than ", limits::kPickleItems, " items"));
  }

  bool runScalar(PickleOpcode opcode) {
    switch (opcode) {
      case PickleOpcode::None: pushScalar(Kind::Scalar); break;
      case PickleOpcode::NewFalse: pushInt(0); break;
      case PickleOpcode::NewTrue: pushInt(1); break;
      case PickleOpcode::BinInt1: pushInt(takeNumber(1)); break;
      case PickleOpcode::BinInt2: pushInt(takeNumber(2)); break;
      case PickleOpcode::BinInt: pushSigned(4); break;
      case PickleOpcode::Long1: pushSigned(takeNumber(1)); break;
      case PickleOpcode::Long4: pushSigned(takeNumber(4)); break;
      case PickleOpcode::BinFloat: pushScalar(Kind::Scalar, take(8)); break;
      case PickleOpcode::ShortBinString:
      case PickleOpcode::ShortBinUnicode: pushScalar(Kind::String, take(takeNumber(1))); break;
      case PickleOpcode::BinString:
      case PickleOpcode::BinUnicode: pushScalar(Kind::String, take(takeNumber(4))); break;
      case PickleOpcode::BinUnicode8: pushScalar(Kind::String, take(takeNumber(8))); break;
      case PickleOpcode::ShortBinBytes: pushScalar(Kind::Scalar, take(takeNumber(1))); break;
      case PickleOpcode::BinBytes: pushScalar(Kind::Scalar, take(takeNumber(4))); break;
      case PickleOpcode::ByteArray8:
      case PickleOpcode::BinBytes8: pushScalar(Kind::Scalar, take(takeNumber(8))); break;
      default: return false;
    }
    return true;
  }

  bool runConstructor(PickleOpcode opcode) {
    switch (opcode) {
      case PickleOpcode::EmptyTuple: pushNew(Kind::Tuple, {}); break;
      case PickleOpcode::Tuple1: pushNew(Kind::Tuple, popLast(1)); break;
      case PickleOpcode::Tuple2: pushNew(Kind::Tuple, popLast(2)); break;
      case PickleOpcode::Tuple3: pushNew(Kind::Tuple, popLast(3)); break;
      case PickleOpcode::Tuple: pushNew(Kind::Tuple, popToMark()); break;
      case PickleOpcode::FrozenSet: pushNew(Kind::FrozenSet, popToMark()); break;
      case PickleOpcode::EmptyList: pushNew(Kind::List, {}); break;
      case PickleOpcode::EmptySet: pushNew(Kind::Set, {}); break;
      case PickleOpcode::EmptyDict: pushNew(Kind::Dict, {}); break;
      case PickleOpcode::Reduce: pushNew(Kind::Call, popLast(2)); break;
      case PickleOpcode::NewObj: pushNew(Kind::New, popLast(2)); break;
      case PickleOpcode::NewObjEx: pushNew(Kind::New, popLast(3)); break;
      case PickleOpcode::BinPersId: pushNew(Kind::Persistent, popLast(1)); break;
      case PickleOpcode::Global: {
        const std::string_view module = takeLine();
        pushGlobal(module, takeLine());
        break;
      }
      case PickleOpcode::StackGlobal: {
        const Objects names = popLast(2);
        pushGlobal(names[0]->text, names[1]->text);
        break;
      }
      default: return false;
    }
    return true;
  }

  bool runUpdate(PickleOpcode opcode) {
    switch (opcode) {
      case PickleOpcode::Append: extendTop(&PyObject::added, popLast(1)); break;
      case PickleOpcode::AddItems:
      case PickleOpcode::Appends: extendTop(&PyObject::added, popToMark()); break;
      case PickleOpcode::SetItem: extendTop(&PyObject::entries, popLast(2)); break;
      case PickleOpcode::SetItems: extendTop(&PyObject::entries, popToMark()); break;
      case PickleOpcode::Build: {
        const PyObject* state = pop();
        top()->state = state;
        break;
      }
      default: return false;
    }
    return true;
  }

  bool runBookkeeping(PickleOpcode opcode) {
    switch (opcode) {
      case PickleOpcode::Proto: take(1); break;
      case PickleOpcode::Frame: take(8); break;
      case PickleOpcode::Mark: marks_.push_back(stack_.size()); break;
      case PickleOpcode::Pop: pop(); break;
      case PickleOpcode::PopMark: popToMark(); break;
      case PickleOpcode::Dup: push(top()); break;
      case PickleOpcode::BinPut: remember(takeNumber(1)); break;
      case PickleOpcode::LongBinPut: remember(takeNumber(4)); break;
      case PickleOpcode::Memoize: remember(memo_.size()); break;
      case PickleOpcode::BinGet: recall(takeNumber(1)); break;
      case PickleOpcode::LongBinGet: recall(takeNumber(4)); break;
      default: return false;
    }
    return true;
  }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) failBadStream();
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
    ++itemCount_;
    if (itemCount_ > limits::kPickleItems) failTooLarge();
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
    // Flipping the sign bit and subtracting it extends the sign to 64 bits.
    const uint64_t sign = width == 0 ? 0 : uint64_t{1} << (8 * width - 1);
    pushInt((takeNumber(width) ^ sign) - sign);
  }

  void pushGlobal(std::string_view module, std::string_view name) {
    // Names are copied, and the memo would let a short pickle repeat a long one without end.
    constexpr size_t kBytesPerItem = 16;
    if (module.size() + name.size() > limits::kPickledNameLength) failBadStream();
    itemCount_ += (module.size() + name.size()) / kBytesPerItem;
    push(heap_.global(module, name));
  }

  PyObject* top() {
    if (stack_.empty()) failBadStream();
    return stack_.back();
  }

  const PyObject* pop() { return popLast(1).front(); }

  Objects popLast(size_t count) {
    if (count > stack_.size()) failBadStream();
    Objects popped(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }

  Objects popToMark() {
    if (marks_.empty() || marks_.back() > stack_.size()) failBadStream();
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return popLast(count);
  }

  void extendTop(Objects PyObject::*member, const Objects& more) {
    Objects& objects = top()->*member;
    objects.insert(objects.end(), more.begin(), more.end());
    if (top()->entries.size() % 2 != 0) failBadStream();
  }

  void remember(uint64_t slot) {
    if (memo_.size() > limits::kPickleItems) failTooLarge();
    memo_[slot] = top();
  }

  void recall(uint64_t slot) {
    const auto found = memo_.find(slot);
    if (found == memo_.end()) failBadStream();
    push(found->second);
  }

  std::string_view rest_;
  PyHeap& heap_;
  size_t& itemCount_;
  const char* instruction_ = nullptr;
  std::vector<PyObject*> stack_;
  std::vector<size_t> marks_;
  absl::flat_hash_map<uint64_t, PyObject*> memo_;
};

}  // namespace

const PyObject* unpickle(std::string_view pickle, PyHeap& heap, size_t& itemCount) {
  return Unpickler(pickle, heap, itemCount).run();
}

}  // namespace graphmatch
