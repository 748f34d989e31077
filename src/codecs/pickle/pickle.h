#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

// Pickles as data. Nothing is imported or called: a call stays a record of its callee and its arguments.
namespace graphmatch {

struct PyObject {
  enum class Kind : uint8_t {
    Int,     ///< Also a bool.
    String,  ///< `text`.
    Scalar,  ///< None, a float, bytes or an integer beyond 64 bits.
    Global,  ///< `text` is the module, a newline and the name.
    Tuple,   ///< `parts`; likewise FrozenSet.
    FrozenSet,
    List,  ///< `added`; likewise Set.
    Set,
    Dict,  ///< `entries`.
    Call,  ///< `parts` are the callee and its arguments, and for New perhaps keyword arguments.
    New,
    Persistent,  ///< `parts` is the id of something that is stored outside the pickle.
  };

  Kind kind = Kind::Scalar;
  int64_t number = 0;
  std::string_view text;
  std::string_view opcode;  ///< The instruction that made an Int, String or Scalar; empty for a new Int or String.
  std::vector<const PyObject*> parts;
  std::vector<const PyObject*> added;    ///< What was appended after it was made.
  std::vector<const PyObject*> entries;  ///< The keys and values that were set, alternating.
  const PyObject* state = nullptr;

  bool is(Kind wanted) const { return kind == wanted; }
  bool isGlobal(std::string_view module, std::string_view name) const;

  /// The module and the name of a Global.
  std::string_view module() const { return text.substr(0, text.find('\n')); }
  std::string_view name() const { return text.substr(text.find('\n') + 1); }
};

/// Owns PyObjects, which may refer to those of other heaps.
class PyHeap {
 public:
  PyObject* make(PyObject::Kind kind, std::vector<const PyObject*> parts = {});
  PyObject* integer(int64_t number);
  PyObject* boolean(bool flag);
  PyObject* floating(double number);
  PyObject* none();
  PyObject* string(std::string_view text);
  PyObject* global(std::string_view module, std::string_view name);
  PyObject* tuple(std::vector<const PyObject*> items) { return make(PyObject::Kind::Tuple, std::move(items)); }
  PyObject* call(const PyObject* callee, std::vector<const PyObject*> arguments);

 private:
  std::deque<PyObject> objects_;
  std::deque<std::string> texts_;
};

/// The object that a pickle of protocol 2 to 5 describes. It refers into `pickle`, and may contain itself.
/// `itemCount` grows by its items, so that all pickles of a file can share one limit.
const PyObject* unpickle(std::string_view pickle, PyHeap& heap, size_t& itemCount);

struct Pickle {
  std::string bytes;
  std::vector<const PyObject*> persistent;  ///< The Persistent objects in it.
};

/// The inverse of `unpickle`. What was shared stays shared.
Pickle toPickle(const PyObject* root);

/// The instructions of Python's pickle machine that are in use from protocol 2 on.
enum class PickleOpcode : uint8_t {
  Mark = '(',
  EmptyTuple = ')',
  Stop = '.',
  Pop = '0',
  PopMark = '1',
  Dup = '2',
  BinBytes = 'B',
  ShortBinBytes = 'C',
  BinFloat = 'G',
  BinInt = 'J',
  BinInt1 = 'K',
  BinInt2 = 'M',
  None = 'N',
  BinPersId = 'Q',
  Reduce = 'R',
  BinString = 'T',
  ShortBinString = 'U',
  BinUnicode = 'X',
  EmptyList = ']',
  Append = 'a',
  Build = 'b',
  Global = 'c',
  Appends = 'e',
  BinGet = 'h',
  LongBinGet = 'j',
  BinPut = 'q',
  LongBinPut = 'r',
  SetItem = 's',
  Tuple = 't',
  SetItems = 'u',
  EmptyDict = '}',
  Proto = 0x80,
  NewObj = 0x81,
  Tuple1 = 0x85,
  Tuple2 = 0x86,
  Tuple3 = 0x87,
  NewTrue = 0x88,
  NewFalse = 0x89,
  Long1 = 0x8A,
  Long4 = 0x8B,
  ShortBinUnicode = 0x8C,
  BinUnicode8 = 0x8D,
  BinBytes8 = 0x8E,
  EmptySet = 0x8F,
  AddItems = 0x90,
  FrozenSet = 0x91,
  NewObjEx = 0x92,
  StackGlobal = 0x93,
  Memoize = 0x94,
  Frame = 0x95,
  ByteArray8 = 0x96,
};

}  // namespace graphmatch
