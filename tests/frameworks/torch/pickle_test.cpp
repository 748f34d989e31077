#include "codecs/pickle/pickle.h"

#include "frameworks/torch/status_of.h"
#include "graphmatch/base/limits.h"
#include "support/testing.h"

namespace graphmatch::pt2 {
namespace {

using namespace std::string_view_literals;

TEST(Pt2Pickle, ACallStaysData) {
  PyHeap heap;
  size_t items = 0;
  const PyObject* call = unpickle(
      "\x80\x02"
      "cmath\nsqrt\nJ\xfe\xff\xff\xff\x85R."sv,
      heap, items);
  ASSERT_TRUE(call->is(PyObject::Kind::Call));
  EXPECT_TRUE(call->parts[0]->isGlobal("math", "sqrt"));
  EXPECT_EQ(call->parts[1]->parts[0]->number, -2);
}

TEST(Pt2Pickle, SharingAndCyclesSurviveBeingWritten) {
  PyHeap heap;
  size_t items = 0;
  PyObject* list = heap.make(PyObject::Kind::List);
  const PyObject* word = heap.string("word");
  list->added = {word, list, word, heap.integer(int64_t{1} << 40)};
  const Pickle pickle = toPickle(list);
  const PyObject* again = unpickle(pickle.bytes, heap, items);
  ASSERT_EQ(again->added.size(), 4);
  EXPECT_EQ(again->added[0]->text, "word");
  EXPECT_EQ(again->added[1], again);
  EXPECT_EQ(again->added[2], again->added[0]);
  EXPECT_EQ(again->added[3]->number, int64_t{1} << 40);
}

TEST(Pt2Pickle, ItemsCountAcrossPickles) {
  PyHeap heap;
  size_t items = limits::kPickleItems - 1;
  EXPECT_OK(statusOf([&] { unpickle("N.", heap, items); }));
  EXPECT_ERROR(statusOf([&] { unpickle("N.", heap, items); }), "the pickles have more than 2000000 items");
}

TEST(Pt2Pickle, RefusesWhatIsMalformed) {
  for (const std::string_view pickle :
       {""sv, "."sv, "N"sv, "h\1."sv, "Nt."sv, "}(Nu."sv, "X\xff\xff\xff\xff"sv, "cx"sv, "?"sv}) {
    PyHeap heap;
    size_t items = 0;
    EXPECT_ERROR(statusOf([&] { unpickle(pickle, heap, items); }), "a pickle");
  }
}

}  // namespace
}  // namespace graphmatch::pt2
