# Reading a .caffemodel needs Protobuf's wire format, which the core goes without.
graphmatch_framework(caffe OUTSIDE_CORE)
