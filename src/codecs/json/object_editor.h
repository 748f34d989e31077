#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <absl/container/inlined_vector.h>

#include "codecs/json/document.h"
#include "codecs/json/writer.h"

namespace graphmatch {

/// Writes an object anew. The members of its old form that the caller does not deal with are carried over, so fields
/// from a newer writer survive an edit.
class JsonObjectEditor {
 public:
  /// Opens the object. `source` may be absent.
  JsonObjectEditor(JsonWriter& json, Json source) : json_(json), source_(source) { json.beginObject(); }

  /// Starts a member, in place of the old one.
  JsonWriter& field(std::string_view key) {
    omit(key);
    return json_.key(key);
  }

  void omit(std::string_view key) { handled_.push_back(key); }

  /// Adds the remaining members and closes the object.
  void finish() {
    for (const Json member : source_) {
      const auto isThis = [&](std::string_view key) { return member.hasKey(key); };
      if (std::none_of(handled_.begin(), handled_.end(), isThis)) json_.key(member.key()).raw(member.raw());
    }
    json_.endObject();
  }

 private:
  JsonWriter& json_;
  Json source_;
  absl::InlinedVector<std::string_view, 10> handled_;
};

/// The old form of a value, parsed. A new value has none.
class JsonSource {
 public:
  explicit JsonSource(std::string_view text) {
    if (!text.empty()) document_.emplace(text);
  }

  /// Absent if there was no text.
  Json json() const { return document_ ? document_->root() : Json(); }

 private:
  std::optional<JsonDocument> document_;
};

/// A string of a JSON value, and the text to put in its place.
struct Respelling {
  Json string;
  std::string_view text;
};

/// `json` as it was spelt, but for `changes`, which are in the order of the text.
inline std::string respelt(Json json, std::span<const Respelling> changes) {
  std::string result;
  const char* done = json.raw().data();
  for (const auto& [string, text] : changes) {
    result.append(done, string.raw().data());
    result += jsonString(text, /*asciiOnly=*/true);
    done = string.raw().data() + string.raw().size();
  }
  return result.append(done, json.raw().data() + json.raw().size());
}

}  // namespace graphmatch
