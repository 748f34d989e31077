#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "gm/console.h"
#include "gm/failure.h"

// The ways between C++ and the interpreter: for text, errors, warnings, long calls and callbacks.
namespace gm::python {

namespace nb = nanobind;

/// A Failure becomes `graphmatch.Error`, and these its subclasses.
struct StaleError : Failure {
  using Failure::Failure;
};
struct MissedError : Failure {
  using Failure::Failure;
};

/// Names in a file need not be UTF-8. Such bytes travel as surrogates, as they do in Python's file names.
nb::object toStr(std::string_view text);
std::string fromStr(nb::handle text);
std::vector<std::string> fromStrs(nb::handle texts);

/// Issues each distinct message as a Python warning.
void warn(const std::vector<std::string>& messages);

/// Python ends a daemon thread at exit by unwinding its stack when it next wants the GIL, which would abort the process
/// here. Such a thread stops in this function instead, as it does by itself from Python 3.14 on.
[[noreturn]] void waitForExit();

/// Lets other Python threads run while it lives.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

 private:
  PyThreadState* state_;
};

/// Runs `work(capture)` while other Python threads go on, and then issues the warnings that it logged.
template <typename Work>
auto withoutGil(const Work& work) {
  Capture capture;
  auto result = [&] {
    const ReleasedGil released;
    return work(capture);
  }();
  warn(capture.warnings);
  return result;
}

/// Calls Python from within the library, which no exception may cross. The first one is kept for later.
class Callbacks {
 public:
  /// Runs `code` with the GIL, unless an earlier one failed. Returns whether it ran to its end.
  template <typename Code>
  bool call(const Code& code) {
    if (failure_) return false;
    PyGILState_STATE state{};
    try {
      state = PyGILState_Ensure();
      code();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    } catch (...) {
      waitForExit();
    }
    PyGILState_Release(state);
    return !failure_;
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

}  // namespace gm::python
