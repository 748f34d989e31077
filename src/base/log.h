#pragma once

#include "base/text.h"
#include "graphmatch/base/logger.h"

namespace graphmatch {

/// Logs the pieces, joined as by `cat`, without building the text if `level` is off.
template <typename... Pieces>
void logAt(LogLevel level, const Pieces&... pieces) {
  if (Logger::instance().enabled(level)) Logger::instance().log(level, cat(pieces...));
}

template <typename... Pieces>
void warn(const Pieces&... pieces) {
  logAt(LogLevel::Warning, pieces...);
}

}  // namespace graphmatch
