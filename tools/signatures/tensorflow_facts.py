"""What TensorFlow's registry of operators does not say about them."""

POINTWISE = """
    Abs Acos Acosh Add AddV2 Asin Asinh Atan Atan2 Atanh BitwiseAnd BitwiseOr BitwiseXor Cast Ceil ClipByValue Cos Cosh
    Div DivNoNan Elu Erf Erfc Exp Expm1 Floor FloorDiv FloorMod Greater GreaterEqual Inv Invert IsFinite IsInf IsNan
    LeakyRelu LeftShift Less LessEqual Log Log1p LogicalAnd LogicalNot LogicalOr Maximum Minimum Mod Mul MulNoNan Neg
    Pow RealDiv Reciprocal Relu Relu6 RightShift Rint Round Rsqrt SelectV2 Selu Sigmoid Sign Sin Sinh Softplus Softsign
    Sqrt Square SquaredDifference Sub Tan Tanh TruncateDiv TruncateMod Xdivy Xlogy Equal NotEqual
"""

# They decide which nodes run, or stand for what a caller passes. No edit may treat them as functions of their operands.
CONTROL_FLOW_AND_INPUTS = """
    ControlTrigger Enter Exit LoopCond Merge NextIteration Placeholder PlaceholderV2 PlaceholderWithDefault Switch
    _SwitchN _XlaMerge
"""

# They have state only in that they draw numbers.
RANDOM = """
    Multinomial ParameterizedTruncatedNormal RandomGamma RandomPoissonV2 RandomShuffle RandomStandardNormal
    RandomUniform RandomUniformInt TruncatedNormal
"""

TAGS = {
    "pointwise": POINTWISE,
    "commutes": "Maximum Minimum",  # Beside those that the registry marks.
    "copy": "Identity Snapshot StopGradient",
    "cast": "Cast",
    "random": RANDOM,
    "asserts": "Assert CheckNumerics CheckNumericsV2 EnsureShape Print PrintV2",
    "stateful": CONTROL_FLOW_AND_INPUTS,
}

# The operand whose axes a parameter counts, by operator and parameter.
AXES = {
    **{f"{op}.reduction_indices": "input" for op in "All Any Max Mean Min Prod Sum".split()},
    "ArgMax.dimension": "input",
    "ArgMin.dimension": "input",
    "ConcatV2.axis": "result",
    "Cumprod.axis": "x",
    "Cumsum.axis": "x",
    "ExpandDims.dim": "result",
    "GatherV2.axis": "params",
    "Pack.axis": "result",
    "ReverseV2.axis": "tensor",
    "Split.split_dim": "result",
    "SplitV.split_dim": "value",
    "Squeeze.squeeze_dims": "input",
    "Unpack.axis": "value",
}
