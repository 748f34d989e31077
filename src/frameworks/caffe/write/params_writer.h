#pragma once

#include <span>
#include <string>

#include "codecs/prototext/message_editor.h"
#include "graphmatch/ir/term.h"

// The inverse of `Params`. It throws Failure for a param that the text cannot hold.
namespace graphmatch::caffe {

/// Changes the text of `layer` as little as gives it just these params.
void writeParams(prototext::MessageEditor& layer, std::string_view type, std::span<const Argument> params);

/// The fields of a message that holds `params`.
std::string spellParams(std::span<const Argument> params);

}  // namespace graphmatch::caffe
