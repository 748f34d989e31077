#include "codecs/prototext/message_editor.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/text.h"

namespace graphmatch::prototext {
namespace {

std::string spellField(std::string_view name, std::string_view value) {
  return cat(name, value.starts_with('{') || value.starts_with('<') ? " " : ": ", value);
}

/// The line break and the indentation before `field`, or a space if it does not start a line.
std::string_view breakBefore(const Field& field) {
  const size_t lineEnd = field.lead.rfind('\n');
  if (lineEnd != std::string_view::npos) return field.lead.substr(lineEnd);
  return field.trail.empty() ? " " : "\n";
}

/// The edits of one message, which are applied together so that many values take one pass.
class Patch {
 public:
  explicit Patch(std::string_view text) : rest_(text) {}

  /// Parts come in the order of the text.
  void replace(std::string_view part, std::string_view text) {
    append(out_, spanning(rest_, part.substr(0, 0)), text);
    rest_.remove_prefix(spanning(rest_, part).size());
  }

  void replaceValue(const Field& field, std::string_view value) {
    // A message needs no colon, but a scalar in its place does.
    const bool needsColon = field.kind == Field::Kind::Message && !field.inList && !value.starts_with('{');
    if (needsColon) return replace(field.whole, spellField(field.name, value));
    replace(field.value, value);
  }

  void insertAfter(const Field& field, std::string_view text) {
    replace(field.trail.substr(field.trail.size()), cat(breakBefore(field), text));
  }

  /// A field that has its lines to itself takes them along.
  void erase(const Field& field) {
    const std::string_view after = rest_.substr(spanning(rest_, field.trail).size());
    const size_t spaces = std::min(after.find_first_not_of(" \t"), after.size());
    const bool ownsLines = field.lead.find('\n') != std::string_view::npos && after.substr(spaces).starts_with('\n');
    replace(spanning(ownsLines ? breakBefore(field) : field.whole, after.substr(0, spaces)), "");
  }

  std::string finish() const { return cat(out_, rest_); }

 private:
  std::string out_;
  std::string_view rest_;
};

}  // namespace

void MessageEditor::setAll(std::string_view name, std::span<const std::string> values) {
  const std::vector<Field> olds = fields().findAll(name);
  if (olds.empty()) {
    if (!values.empty()) addAll(name, values);
    return;
  }
  Patch patch(body_);
  const bool resizesList = olds.size() != values.size() && std::ranges::any_of(olds, &Field::inList);
  size_t placed = 0;  // The old values before this one have been replaced.
  if (!resizesList) {
    for (; placed < std::min(olds.size(), values.size()); ++placed) patch.replaceValue(olds[placed], values[placed]);
    for (const std::string& value : values.subspan(placed)) patch.insertAfter(olds.back(), spellField(name, value));
  } else if (!values.empty()) {
    patch.replace(olds[0].whole, cat(name, ": [", join(values, ", "), ']'));
    placed = 1;
  }
  for (size_t i = placed; i < olds.size(); ++i) {
    const bool startsField = i == 0 || olds[i].whole.data() != olds[i - 1].whole.data();
    if (startsField) patch.erase(olds[i]);
  }
  body_ = patch.finish();
}

void MessageEditor::addAll(std::string_view name, std::span<const std::string> values) {
  std::optional<Field> anchor;  // The last field of that name, or else the last of all.
  for (const Field& field : fields()) {
    if (!anchor || anchor->name != name || field.name == name) anchor = field;
  }
  const auto spell = [&](const std::string& value) { return spellField(name, value); };
  if (!anchor) {
    // The body holds at most comments and empty lists. The values go first, so that no comment swallows them.
    body_ = cat(' ', join(values, " ", spell), body_.empty() || body_.front() != ' ' ? " " : "", body_);
    return;
  }
  Patch patch(body_);
  for (const std::string& value : values) patch.insertAfter(*anchor, spell(value));
  body_ = patch.finish();
}

void MessageEditor::rename(std::string_view name, std::string_view newName) {
  Patch patch(body_);
  const char* last = nullptr;
  for (const Field& field : fields().findAll(name)) {
    if (field.name.data() != last) patch.replace(field.name, newName);
    last = field.name.data();
  }
  body_ = patch.finish();
}

void MessageEditor::edit(std::string_view name, const Change& change, size_t index) {
  const std::vector<Field> olds = fields().findAll(name);
  const bool exists = index < olds.size();
  MessageEditor inner(exists ? olds[index].body() : "");
  change(inner);
  if (exists) {
    Patch patch(body_);
    patch.replace(olds[index].body(), inner.body());
    body_ = patch.finish();
  } else if (!inner.body().empty()) {
    add(name, cat('{', inner.body(), '}'));
  }
}

}  // namespace graphmatch::prototext
