#include "codecs/prototext/fields.h"

#include "base/failure.h"
#include "codecs/prototext/scalars.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::prototext {
namespace {

[[noreturn]] void failType(const Field& field, std::string_view wanted) {
  field.failAtValue(cat(quote(field.name), " must be ", wanted));
}

template <typename Parse>
auto parseWord(const Field& field, std::string_view wanted, Parse parse) {
  if (field.kind != Field::Kind::Word) failType(field, wanted);
  const auto parsed = parse(field.value);
  if (!parsed) failType(field, wanted);
  return *parsed;
}

/// The field that `text` starts with, if that is a message, whether or not it is closed.
std::optional<Field> openMessageAt(std::string_view file, std::string_view text) {
  Scanner scanner(file, text);
  scanner.takeSpace();
  const std::string_view name = scanner.takeName();
  scanner.takeSpace();
  scanner.take(':');
  scanner.takeSpace();
  if (name.empty() || !(scanner.take('{') || scanner.take('<'))) return std::nullopt;
  return Field{.kind = Field::Kind::Message, .name = name, .value = scanner.rest(), .file = file};
}

}  // namespace

std::string Field::text() const {
  if (kind != Kind::String) failType(*this, "a string in quotes");
  return decodeStrings(file, value);
}

int64_t Field::integer() const { return parseWord(*this, "an integer of at most 64 bits", parseInteger); }
uint64_t Field::unsignedInteger() const { return parseWord(*this, "an unsigned integer", parseUnsigned); }
double Field::real() const { return parseWord(*this, "a number", parseReal); }
bool Field::flag() const { return parseWord(*this, "true or false", parseFlag); }

std::string_view Field::body() const {
  if (kind != Kind::Message) failType(*this, "a message in braces");
  return whole.empty() ? value : value.substr(1, value.size() - 2);
}

Fields Field::fields() const { return {file, body()}; }

Fields& Fields::operator++() {
  // An empty list gives no value, so it may take several fields to find one.
  while (!readItem()) {
    const bool hasField = readField();
    if (!hasField || !current_.inList) break;
  }
  return *this;
}

/// Reads the next field, but not the items of a list. Returns false at the end.
bool Fields::readField() {
  current_ = {.lead = scanner_.takeSpace(), .file = scanner_.file()};
  if (scanner_.atEnd()) return false;
  current_.name = scanner_.takeName();
  if (current_.name.empty()) scanner_.failExpecting("the name of a field");
  scanner_.takeSpace();
  hasColon_ = scanner_.take(':');
  scanner_.takeSpace();

  current_.inList = scanner_.atAnyOf("[");
  if (current_.inList) {
    const std::string_view list = scanner_.takeGroup();
    items_ = Scanner(scanner_.file(), list.substr(1, list.size() - 2));
    items_.takeSpace();
  } else {
    readValue(scanner_);
  }

  Scanner ahead = scanner_;
  ahead.takeSpace();
  if (ahead.take(',') || ahead.take(';')) scanner_ = ahead;
  current_.whole = spanning(current_.name, scanner_.rest().substr(0, 0));
  current_.trail = scanner_.takeLineComment();
  return true;
}

/// Reads the next item of the list at hand. Returns false if there is none.
bool Fields::readItem() {
  if (items_.atEnd()) return false;
  readValue(items_);
  items_.takeSpace();
  if (items_.atEnd()) return true;
  if (!items_.take(',')) items_.failExpecting("',' or ']'");
  items_.takeSpace();
  if (items_.atEnd()) items_.failExpecting("a value");
  return true;
}

void Fields::readValue(Scanner& scanner) {
  if (scanner.atAnyOf("{<")) {
    current_.kind = Field::Kind::Message;
    current_.value = scanner.takeGroup();
    return;
  }
  if (!hasColon_) scanner.failExpecting(cat("':' or '{' after ", quote(current_.name)));
  const bool isString = scanner.atAnyOf("\"'");
  current_.kind = isString ? Field::Kind::String : Field::Kind::Word;
  current_.value = isString ? scanner.takeStrings() : scanner.takeWord();
  if (current_.value.empty()) scanner.failExpecting(cat("a value for ", quote(current_.name)));
}

std::optional<Field> Fields::find(std::string_view name) const {
  std::optional<Field> found;
  for (const Field& field : *this) {
    if (field.name != name) continue;
    if (found) field.fail(cat(quote(name), " is given twice"));
    found = field;
  }
  return found;
}

std::vector<Field> Fields::findAll(std::string_view name) const {
  std::vector<Field> found;
  for (const Field& field : *this) {
    if (field.name == name) found.push_back(field);
  }
  return found;
}

void checkSyntax(const Fields& fields) {
  for (const Field& field : fields) {
    if (field.kind == Field::Kind::Message) checkSyntax(field.fields());
    if (field.kind == Field::Kind::String) field.text();
    if (field.kind == Field::Kind::Word && !isIdentifier(field.value) && !parseReal(field.value)) {
      field.failAtValue(cat(quote(field.value), " is neither a number nor a name; a string needs quotes"));
    }
  }
}

std::vector<Field> leadingFields(std::string_view start, size_t limit) {
  std::vector<Field> found;
  std::string_view rest = start;
  const absl::Status status = guarded([&] {
    for (const Field& field : Fields(start)) {
      if (found.size() == limit) break;
      found.push_back(field);
      rest = start.substr(spanning(start, field.whole).size());
    }
    return absl::OkStatus();
  });
  if (status.ok() || found.size() == limit) return found;
  if (const std::optional<Field> last = openMessageAt(start, rest)) found.push_back(*last);
  return found;
}

}  // namespace graphmatch::prototext
