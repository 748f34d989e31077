"""What TensorFlow's generated schema module does not say. It was read in LiteRT's schema and kernels."""

from __future__ import annotations

PAIR = "Tensor<T> lhs, Tensor<T> rhs"
SAME = "Tensor<T>"
REDUCED = "Tensor<T> input, Tensor<i32> axis @axis(input)"
FILTERED = "Tensor<T> input, Tensor filter, Tensor? bias=None"
BOXES = "Tensor boxes, Tensor scores, Tensor<i32> max_output_size, Tensor iou_threshold, Tensor score_threshold"
GATES = ("input", "forget", "cell", "output")


def tensors(*names: str) -> str:
    return ", ".join(f"Tensor? {name}=None" for name in names)


def states(*names: str) -> str:
    return ", ".join(f"Tensor(a!)? {name}=None" for name in names)


def lstm_weights(side: str = "") -> str:
    return tensors(*(f"{side}{source}_to_{gate}_weights" for source in ("input", "recurrent") for gate in GATES),
                   *(f"{side}cell_to_{gate}_weights" for gate in GATES if gate != "cell"),
                   *(f"{side}{gate}_gate_bias" for gate in GATES),
                   f"{side}projection_weights", f"{side}projection_bias")


def rnn_operands(side: str = "") -> str:
    return f"{tensors(f'{side}weights', f'{side}recurrent_weights', f'{side}bias')}, {states(f'{side}hidden_state')}"


LSTM = ", ".join(["Tensor input", lstm_weights(), states("output_state", "cell_state"),
                  tensors(*(f"{gate}_layer_norm_coefficients" for gate in GATES))])
BIDIRECTIONAL_LSTM = ", ".join([
    "Tensor input", lstm_weights("fw_"), lstm_weights("bw_"),
    states("fw_output_state", "fw_cell_state", "bw_output_state", "bw_cell_state"),
    tensors("aux_input", *(f"{side}_aux_input_to_{gate}_weights" for side in ("fw", "bw") for gate in GATES))])
BIDIRECTIONAL_RNN = ", ".join(["Tensor input", rnn_operands("fw_"), rnn_operands("bw_"),
                               tensors("aux_input", "fw_aux_weights", "bw_aux_weights")])

# The operators, their operands, and their results with their tags.
OPERATORS = [
    ("ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU LOG LOGICAL_NOT LOGISTIC NEG RELU RELU6 RELU_0_TO_1 "
     "RELU_N1_TO_1 ROUND RSQRT SIGN SIN SQRT SQUARE TANH STABLEHLO_ABS STABLEHLO_CBRT STABLEHLO_COSINE "
     "STABLEHLO_EXPONENTIAL STABLEHLO_FLOOR STABLEHLO_LOG STABLEHLO_LOGISTIC STABLEHLO_NEGATE STABLEHLO_RSQRT "
     "STABLEHLO_TANH", "Tensor<T> x", f"{SAME} @pointwise"),
    ("ADD MUL MAXIMUM MINIMUM SQUARED_DIFFERENCE LOGICAL_AND LOGICAL_OR BITWISE_XOR STABLEHLO_ADD STABLEHLO_AND "
     "STABLEHLO_MAXIMUM STABLEHLO_MINIMUM STABLEHLO_MULTIPLY STABLEHLO_OR", PAIR, f"{SAME} @pointwise @commutes"),
    ("ATAN2 DIV FLOOR_DIV FLOOR_MOD POW RIGHT_SHIFT SUB STABLEHLO_DIVIDE STABLEHLO_POWER STABLEHLO_REMAINDER "
     "STABLEHLO_SHIFT_LEFT STABLEHLO_SUBTRACT", PAIR, f"{SAME} @pointwise"),
    ("EQUAL NOT_EQUAL", PAIR, "Tensor<bool> @pointwise @commutes"),
    ("GREATER GREATER_EQUAL LESS LESS_EQUAL STABLEHLO_COMPARE", PAIR, "Tensor<bool> @pointwise"),
    ("PRELU", "Tensor<T> input, Tensor<T> alpha", f"{SAME} @pointwise"),
    ("SELECT", "Tensor<bool> condition, Tensor<T> x, Tensor<T> y", SAME),
    ("SELECT_V2 STABLEHLO_SELECT", "Tensor<bool> condition, Tensor<T> x, Tensor<T> y", f"{SAME} @pointwise"),
    ("CAST", "Tensor input", "Tensor @pointwise @cast"),
    ("QUANTIZE COMPLEX_ABS IMAG REAL STABLEHLO_CONVERT", "Tensor input", "Tensor @pointwise"),
    ("DEQUANTIZE", "Tensor input", "Tensor<f32> @pointwise"),
    ("BUCKETIZE", "Tensor input", "Tensor<i32> @pointwise"),
    ("BITCAST SHAPE SKIP_GRAM", "Tensor input", "Tensor"),
    ("RANK", "Tensor input", "Tensor<i32>"),
    ("WHERE", "Tensor condition", "Tensor<i64>"),
    ("AVERAGE_POOL_2D DENSIFY DEPTH_TO_SPACE FAKE_QUANT L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION "
     "LOG_SOFTMAX MATRIX_DIAG MAX_POOL_2D SOFTMAX SPACE_TO_DEPTH SQUEEZE ZEROS_LIKE STABLEHLO_BROADCAST_IN_DIM "
     "STABLEHLO_RESHAPE STABLEHLO_SLICE STABLEHLO_TRANSPOSE", "Tensor<T> input", SAME),
    ("CUMSUM MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD REVERSE_V2 SUM", REDUCED, SAME),
    ("ARG_MAX ARG_MIN", "Tensor input, Tensor axis @axis(input)", "Tensor"),
    ("TOPK_V2", "Tensor<T> input, Tensor<i32> k", "(Tensor<T>, Tensor)"),
    ("UNIQUE", "Tensor<T> input", "(Tensor<T>, Tensor)"),
    ("CONV_2D CONV_3D DEPTHWISE_CONV_2D", FILTERED, SAME),
    ("FULLY_CONNECTED", FILTERED, "(Tensor<T>, Tensor?)"),
    ("CONV_3D_TRANSPOSE TRANSPOSE_CONV", "Tensor<i32> output_shape, Tensor filter, Tensor<T> input, Tensor? bias=None",
     SAME),
    ("BATCH_MATMUL", "Tensor<T> lhs, Tensor rhs", SAME),
    ("STABLEHLO_CONVOLUTION STABLEHLO_DOT_GENERAL", "Tensor lhs, Tensor rhs", "Tensor"),
    ("ADD_N CONCATENATION PACK STABLEHLO_CONCATENATE", "Tensor<T>... values", SAME),
    ("UNPACK", "Tensor<T> input", "Tensor<T>[]"),
    ("SPLIT", "Tensor<i32> axis, Tensor<T> input", "Tensor<T>[]"),
    ("SPLIT_V", "Tensor<T> input, Tensor size_splits, Tensor<i32> axis @axis(input)", "Tensor<T>[]"),
    ("RESHAPE", "Tensor<T> input, Tensor<i32>? shape=None", SAME),
    ("EXPAND_DIMS", "Tensor<T> input, Tensor axis @axis(result)", SAME),
    ("TRANSPOSE", "Tensor<T> input, Tensor<i32> perm @axis(input)", SAME),
    ("BROADCAST_TO", "Tensor<T> input, Tensor shape", SAME),
    ("BROADCAST_ARGS", PAIR, SAME),
    ("TILE", "Tensor<T> input, Tensor multiples", SAME),
    ("MIRROR_PAD PAD", "Tensor<T> input, Tensor paddings", SAME),
    ("PADV2", "Tensor<T> input, Tensor paddings, Tensor<T> constant_values", SAME),
    ("SLICE", "Tensor<T> input, Tensor<I> begin, Tensor<I> size", SAME),
    ("STRIDED_SLICE", "Tensor<T> input, Tensor<i32> begin, Tensor<i32> end, Tensor<i32> strides", SAME),
    ("DYNAMIC_UPDATE_SLICE", "Tensor<T> input, Tensor<T> update, Tensor start_indices", SAME),
    ("GATHER GATHER_ND STABLEHLO_GATHER", "Tensor<T> input, Tensor indices", SAME),
    ("SCATTER_ND", "Tensor<i32> indices, Tensor<T> updates, Tensor<i32> shape", SAME),
    ("EMBEDDING_LOOKUP", "Tensor<i32> lookup, Tensor value", "Tensor"),
    ("EMBEDDING_LOOKUP_SPARSE", "Tensor ids, Tensor indices, Tensor dense_shape, Tensor weights, Tensor value",
     "Tensor"),
    ("ONE_HOT", "Tensor indices, Tensor<i32> depth, Tensor<T> on_value, Tensor<T> off_value", SAME),
    ("SPARSE_TO_DENSE", "Tensor indices, Tensor output_shape, Tensor<T> values, Tensor<T> default_value", SAME),
    ("FILL", "Tensor dims, Tensor<T> value", SAME),
    ("RANGE", "Tensor<T> start, Tensor<T> limit, Tensor<T> delta", SAME),
    ("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", "Tensor<T> input, Tensor<i32> size", SAME),
    ("BATCH_TO_SPACE_ND", "Tensor<T> input, Tensor<i32> block_shape, Tensor<i32> crops", SAME),
    ("SPACE_TO_BATCH_ND", "Tensor<T> input, Tensor<i32> block_shape, Tensor<i32> paddings", SAME),
    ("REVERSE_SEQUENCE", "Tensor<T> input, Tensor seq_lengths", SAME),
    ("MATRIX_SET_DIAG", "Tensor<T> input, Tensor<T> diagonal", SAME),
    ("SEGMENT_SUM", "Tensor<T> data, Tensor<i32> segment_ids", SAME),
    ("UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM",
     "Tensor<T> data, Tensor<i32> segment_ids, Tensor<i32> num_segments", SAME),
    ("RFFT2D", "Tensor input, Tensor<i32> fft_length", "Tensor<c64>"),
    ("DILATE", "Tensor<T> input, Tensor<i32> dilations, Tensor<T> padding_value", SAME),
    ("NON_MAX_SUPPRESSION_V4", BOXES, "(Tensor<i32>, Tensor<i32>)"),
    ("NON_MAX_SUPPRESSION_V5", f"{BOXES}, Tensor soft_nms_sigma", "(Tensor<i32>, Tensor<f32>, Tensor<i32>)"),
    ("LSH_PROJECTION", "Tensor hash, Tensor input, Tensor? weight=None", "Tensor<i32>"),
    ("HASHTABLE_LOOKUP", "Tensor<i32> lookup, Tensor<i32> keys, Tensor<T> values", "(Tensor<T>, Tensor<u8>)"),
    ("RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", "Tensor shape", "Tensor<f32> @random"),
    ("MULTINOMIAL", "Tensor logits, Tensor<i32> num_samples", "Tensor @random"),
    ("LSTM", LSTM, "Tensor[]"),
    ("UNIDIRECTIONAL_SEQUENCE_LSTM", LSTM, "Tensor"),
    ("BIDIRECTIONAL_SEQUENCE_LSTM", BIDIRECTIONAL_LSTM, "(Tensor, Tensor?)"),
    ("RNN UNIDIRECTIONAL_SEQUENCE_RNN", f"Tensor input, {rnn_operands()}", "Tensor"),
    ("BIDIRECTIONAL_SEQUENCE_RNN", BIDIRECTIONAL_RNN, "(Tensor, Tensor?)"),
    ("SVDF", f"Tensor input, {tensors('feature_weights', 'time_weights', 'bias')}, {states('state')}", "Tensor"),
    ("IF", "Tensor<bool> cond, Tensor... operands", "Tensor[]"),
    ("STABLEHLO_CASE", "Tensor<i32> index, Tensor... operands", "Tensor[]"),
    ("WHILE STABLEHLO_WHILE STABLEHLO_REDUCE STABLEHLO_REDUCE_WINDOW STABLEHLO_SCATTER STABLEHLO_SORT "
     "STABLEHLO_RNG_BIT_GENERATOR CONCAT_EMBEDDINGS REDUCE_WINDOW", "Tensor... operands", "Tensor[]"),
    ("STABLEHLO_CLAMP", "Tensor<T> min, Tensor<T> input, Tensor<T> max", f"{SAME} @pointwise"),
    ("STABLEHLO_PAD", "Tensor<T> input, Tensor<T> padding_value", SAME),
    ("STABLEHLO_DYNAMIC_SLICE", "Tensor<T> input, Tensor... start_indices", SAME),
    ("STABLEHLO_DYNAMIC_UPDATE_SLICE", "Tensor<T> input, Tensor<T> update, Tensor... start_indices", SAME),
    ("STABLEHLO_IOTA", "", "Tensor"),
    ("HASHTABLE VAR_HANDLE", "", "Tensor"),
    ("READ_VARIABLE", "Tensor resource", "Tensor @stateful"),
    ("ASSIGN_VARIABLE", "Tensor(a!) resource, Tensor value", "() @stateful"),
    ("HASHTABLE_FIND", "Tensor table, Tensor keys, Tensor<T> default_value", f"{SAME} @stateful"),
    ("HASHTABLE_IMPORT", "Tensor(a!) table, Tensor keys, Tensor values", "() @stateful"),
    ("HASHTABLE_SIZE", "Tensor table", "Tensor<i64> @stateful"),
    ("CALL_ONCE", "", "() @stateful"),
]

# Custom operators that every interpreter has.
CUSTOM_OPERATORS = [
    "AudioSpectrogram(Tensor<f32> input; int window_size, int stride, bool magnitude_squared=false) -> Tensor<f32>",
    "Mfcc(Tensor<f32> spectrogram, Tensor<i32> sample_rate; float upper_frequency_limit, float lower_frequency_limit, "
    "int filterbank_channel_count, int dct_coefficient_count) -> Tensor<f32>",
    "TFLite_Detection_PostProcess(Tensor box_encodings, Tensor class_predictions, Tensor anchors; int max_detections, "
    "int max_classes_per_detection, int detections_per_class=100, bool use_regular_nms=false, "
    "float nms_score_threshold, float nms_iou_threshold, int num_classes, float y_scale, float x_scale, float h_scale, "
    "float w_scale) -> (Tensor<f32>, Tensor<f32>, Tensor<f32>, Tensor<f32>)",
]

# These may do anything, or are no operators.
WITHOUT_SIGNATURE = {"CALL", "CUSTOM", "DELEGATE", "PLACEHOLDER_FOR_GREATER_OP_CODES", "STABLEHLO_COMPOSITE",
                     "STABLEHLO_CUSTOM_CALL"}

# The options tables that are not named after their operator.
SHARED_OPTIONS = {
    "Pool2DOptions": "AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D",
    "Conv3DOptions": "CONV_3D_TRANSPOSE",
    "L2NormOptions": "L2_NORMALIZATION",
    "MaximumMinimumOptions": "MAXIMUM MINIMUM",
    "RandomOptions": "MULTINOMIAL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM",
    "ReducerOptions": "MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM",
    "SequenceRNNOptions": "UNIDIRECTIONAL_SEQUENCE_RNN",
}

# The enum or the union of each field that has one.
FIELD_TYPES = {
    "ActivationFunctionType": "fused_activation_function",
    "BuiltinOptions": "builtin_options",
    "BuiltinOptions2": "builtin_options_2",
    "CombinerType": "combiner",
    "FullyConnectedOptionsWeightsFormat": "weights_format",
    "LSHProjectionType": "LSHProjectionOptions.type",
    "LSTMKernelType": "kernel_type",
    "MirrorPadMode": "mode",
    "Padding": "padding",
    "QuantizationDetails": "details",
    "ReduceWindowFunction": "reduce_function",
    "RngAlgorithm": "algorithm",
    "SparseIndexVector": "array_indices array_segments",
    "StablehloComparisonDirection": "comparison_direction",
    "StablehloComparisonType": "compare_type",
    "TensorType": "idx_out_type in_data_type key_dtype out_data_type out_type output_type quantized_bias_type "
                  "value_dtype",
}

# Where the schema's default, 0, is of no use to a rule that leaves the option out. None makes the option required.
DEFAULTS = {
    "stride_d": "1", "stride_h": "1", "stride_w": "1", "SoftmaxOptions.beta": "1.0", "OneHotOptions.axis": "-1",
    "output_type": "i64", "out_type": "i32", "depth_multiplier": "1", "filter_height": None, "filter_width": None,
    "block_size": None, "LeakyReluOptions.alpha": None,
}

# The options that count axes, and whose axes those are.
AXES = {"ConcatenationOptions.axis": "result", "GatherOptions.axis": "input", "PackOptions.axis": "result",
        "UnpackOptions.axis": "input", "OneHotOptions.axis": "result", "SqueezeOptions.squeeze_dims": "input"}

# Fields that the module lacks, since they are deprecated or newer: slot, name, kind, and dtype or table.
FURTHER_FIELDS = {
    "ResizeBilinearOptions": [(0, "new_height", "Scalar", "I32"), (1, "new_width", "Scalar", "I32")],
    "SignatureDef": [(3, "deprecated_tag", "String", "")],
    "Tensor": [(10, "external_buffer", "Scalar", "U32")],
    "Model": [(8, "external_buffer_groups", "Tables", "ExternalBufferGroup"),
              (9, "external_buffers", "Tables", "ExternalBuffer")],
    "ExternalBufferGroup": [(0, "name", "String", "")],
    "ExternalBuffer": [(0, "id", "Scalar", "U32"), (1, "group", "Scalar", "U32"), (2, "offset", "Scalar", "U64"),
                       (3, "length", "Scalar", "U64"), (4, "packing", "String", "")],
    "MultiAxisQuantization": [(0, "scales", "Scalar", "I32"), (1, "zero_points", "Scalar", "I32"),
                              (2, "block_size", "Scalar", "I32"), (3, "quantized_dimensions", "Vector", "I32")],
    # The top of the FlatBuffer in TFLITE_METADATA. What lies below is never looked into.
    "ModelMetadata": [(0, "name", "String", ""), (1, "description", "String", ""), (2, "version", "String", ""),
                      (3, "subgraph_metadata", "Tables", "SubGraphMetadata"), (4, "author", "String", ""),
                      (5, "license", "String", ""), (6, "associated_files", "Tables", "Opaque"),
                      (7, "min_parser_version", "String", "")],
    "SubGraphMetadata": [(0, "name", "String", ""), (1, "description", "String", ""),
                         *((slot, name, "Tables", "Opaque") for slot, name in enumerate([
                             "input_tensor_metadata", "output_tensor_metadata", "associated_files",
                             "input_process_units", "output_process_units", "input_tensor_groups",
                             "output_tensor_groups", "custom_metadata"], 2))],
}
FURTHER_MEMBERS = {"QuantizationDetails": ["MultiAxisQuantization"]}
