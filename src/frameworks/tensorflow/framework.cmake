# Its files need Protobuf's wire format, which the core goes without.
graphmatch_framework(tensorflow OUTSIDE_CORE)
