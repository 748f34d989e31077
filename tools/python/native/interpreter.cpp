#include "interpreter.h"

#include <unistd.h>

#include <set>

namespace gm::python {

nb::object toStr(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  if (!decoded) nb::raise_python_error();
  return nb::steal(decoded);
}

std::string fromStr(nb::handle text) {
  if (!nb::isinstance<nb::str>(text)) nb::raise_type_error("expected a str, found %s", nb::inst_name(text).c_str());
  PyObject* encoded = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (!encoded) nb::raise_python_error();
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

std::vector<std::string> fromStrs(nb::handle texts) {
  std::vector<std::string> strings;
  for (const nb::handle text : texts) strings.push_back(fromStr(text));
  return strings;
}

void waitForExit() {
  for (;;) ::pause();
}

ReleasedGil::~ReleasedGil() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    waitForExit();
  }
}

void warn(const std::vector<std::string>& messages) {
  std::set<std::string_view> issued;
  for (const std::string& message : messages) {
    if (issued.insert(message).second) nb::module_::import_("graphmatch._warnings").attr("warn")(toStr(message));
  }
}

}  // namespace gm::python
