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
  const bool fitsOneByOne = olds.size() == values.size() || std::ranges::none_of(olds, &Field::inList);
  for (size_t i = 0; i < olds.size(); ++i) {
    const bool startsField = i == 0 || olds[i].whole.data() != olds[i - 1].whole.data();
    if (fitsOneByOne && i < values.size()) {
      // A message needs no colon, but a scalar in its place does.
      const bool needsColon = olds[i].kind == Field::Kind::Message && !olds[i].inList && !values[i].starts_with('{');
      patch.replace(needsColon ? olds[i].whole : olds[i].value, needsColon ? spellField(name, values[i]) : values[i]);
    } else if (i == 0 && !values.empty()) {
      patch.replace(olds[i].whole, cat(name, ": [", join(values, ", "), ']'));
    } else if (startsField) {
      patch.erase(olds[i]);
    }
  }
  for (size_t i = olds.size(); fitsOneByOne && i < values.size(); ++i) {
    patch.insertAfter(olds.back(), spellField(name, values[i]));
  }
  body_ = patch.finish();
}

void MessageEditor::addAll(std::string_view name, std::span<const std::string> values) {
  std::optional<Field> anchor;
  for (const Field& field : fields()) {
    if (!anchor || anchor->name != name || field.name == name) anchor = field;
  }
  const auto spell = [&](const std::string& value) { return spellField(name, value); };
  if (!anchor) {
    // Only comments and empty lists can be there, and they may follow as well as lead.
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
