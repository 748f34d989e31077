"""The evaluator, the inference of types and new calls, against TensorFlow's own."""

import re
import subprocess
import sys

import numpy as np
from judging import ROOT, Case, input_for, numbers, parsed, results_of, session_of, tf, v1

from building import graph_def, raw, statistics  # isort: skip

FRAMEWORK = ROOT / "src" / "frameworks" / "tensorflow"
SHAPE = [None, 6, 8, 4]


def elementwise(x):
    y, whole, positive = tf.reverse(x, [2]), tf.cast(x * 9, tf.int32), tf.abs(x) + 0.5
    unary = "Abs Atan Ceil Cos Cosh Erf Erfc Exp Expm1 Floor IsInf IsNan Neg Rint Round Sigmoid Sign Sin Sinh Square"
    binary = "Add AddV2 Greater GreaterEqual Less LessEqual Maximum Minimum Mul SquaredDifference Sub"
    on_integers = "BitwiseAnd BitwiseOr BitwiseXor Div Equal FloorDiv FloorMod Mod NotEqual TruncateMod"
    return [
        *(getattr(raw, op)(x=x) for op in [*unary.split(), "Tan", "Tanh", "OnesLike", "ZerosLike"]),
        *(getattr(raw, op)(x=positive) for op in "Inv Log Log1p Reciprocal Rsqrt Sqrt".split()),
        *(getattr(raw, op)(x=tf.tanh(x)) for op in ("Acos", "Asin")),
        *(getattr(raw, op)(features=x * 9) for op in "Elu LeakyRelu Relu Relu6 Selu Softplus Softsign".split()),
        *(getattr(raw, op)(x=x, y=y) for op in binary.split()),
        *(getattr(raw, op)(x=whole, y=3) for op in on_integers.split()),
        *(getattr(raw, op)(input=x) for op in ("PreventGradient", "Snapshot", "StopGradient")),
        tf.atan2(x, y),
        x / positive,
        positive**y,
        tf.add_n([x, y, positive]),
        raw.ClipByValue(t=x, clip_value_min=-0.2, clip_value_max=0.3),
        tf.logical_and(x > 0, tf.logical_or(y > 1, tf.logical_not(y > 0))),
        tf.where(x > y, x, 1.0),
        v1.where(x[:, 0, 0, 0] > 0, x, y),
        *tf.identity_n([x, whole]),
    ]


def layers(x):
    rows, pads = tf.reshape(x, [-1, 32]), [[0, 0], [1, 2], [0, 1], [0, 0]]
    norm = dict(zip(("scale", "offset", "mean", "variance"), statistics(4), strict=True), x=x, is_training=False)
    spread = tf.stack([tf.shape(x)[0], 12, 16, 3])
    return [
        *(tf.nn.conv2d(x, numbers(3, 2, 4, 5), 2, padding) for padding in ("SAME", "VALID", pads)),
        raw.Conv2D(input=x, filter=numbers(2, 2, 4, 5), strides=[1] * 4, padding="SAME", dilations=[1, 2, 3, 1]),
        tf.nn.conv2d(x, numbers(1, 1, 2, 6), 1, "SAME"),
        tf.nn.depthwise_conv2d(x, numbers(3, 3, 4, 2), [1, 2, 2, 1], "SAME"),
        tf.nn.conv2d_transpose(x, numbers(3, 3, 3, 4), spread, 2),
        *(pool(x, 3, 2, padding) for pool in (tf.nn.max_pool2d, tf.nn.avg_pool2d) for padding in ("SAME", "VALID")),
        tf.nn.bias_add(x, numbers(4)),
        tf.nn.bias_add(x, numbers(6), "NCHW"),
        *(getattr(raw, f"FusedBatchNorm{version}")(**norm)[0] for version in ("", "V2", "V3")),
        tf.matmul(rows, numbers(5, 32), transpose_b=True),
        tf.matmul(x, numbers(8, 3), adjoint_a=True),
        raw.BatchMatMul(x=x, y=x, adj_y=True),
        tf.nn.softmax(x),
        tf.nn.log_softmax(x),
        *(reduce(x, [1, -1]) for reduce in (tf.reduce_sum, tf.reduce_prod, tf.reduce_max, tf.reduce_min)),
        *(reduce(x > 0, 3, keepdims=True) for reduce in (tf.reduce_any, tf.reduce_all)),
        tf.reduce_mean(x, 2),
        tf.argmax(x, 1),
        tf.argmin(x, -1, tf.int32),
        tf.cumsum(x, 2, exclusive=True, reverse=True),
        *tf.math.top_k(x, 2),
        tf.image.resize(x, [9, 5]),
        v1.image.resize_bilinear(x, [9, 5], align_corners=True),
        tf.image.resize(x, [9, 5], "nearest"),
    ]


def moves(x):
    pads, batch = [[0, 0], [1, 2], [2, 0], [0, 0]], tf.shape(x)[0]
    return [
        tf.reshape(x, [batch * 2, -1]),
        tf.squeeze(tf.expand_dims(x, 1), 1),
        tf.transpose(x, [0, 3, 1, 2]),
        tf.concat([x, x], -2),
        tf.stack(tf.unstack(x, axis=3), 1),
        *tf.split(x, 2, 1),
        *tf.split(x, [1, -1], 3),
        tf.slice(x, [0, 1, 2, 0], [-1, 2, -1, 3]),
        x[:, ::-2, None, 3, 1:],
        tf.gather(x, [[2, 0]], axis=2),
        raw.Gather(params=numbers(5, 2), indices=[4, 0]),
        tf.gather_nd(x, [[0, 1], [1, 5]]),
        *(tf.pad(x, pads, mode) for mode in ("CONSTANT", "REFLECT", "SYMMETRIC")),
        tf.pad(x, pads, constant_values=2.0),
        tf.nn.depth_to_space(x, 2),
        tf.nn.space_to_depth(x, 2),
        tf.batch_to_space(tf.space_to_batch(x, [2, 2], [[0, 0], [1, 1]]), [2, 2], [[1, 0], [0, 0]]),
        tf.linalg.band_part(x, 1, -1),
        tf.linalg.band_part(x, -1, 0),
        tf.tile(x, [1, 2, 1, 1]),
        tf.broadcast_to(x[:, :1], tf.shape(x)),
        tf.fill([batch, 2], 3.0),
        tf.one_hot(tf.argmax(x, 3), 4, axis=1),
        tf.range(batch),
        tf.size(x),
        raw.Rank(input=x),
    ]


def control(x):
    def checked(h):
        with tf.control_dependencies([raw.Assert(condition=True, data=["never"]), tf.no_op()]):
            return tf.debugging.check_numerics(h, "no number")

    def index():
        return tf.cast(tf.reduce_sum(x) > 0, tf.int32) * 7

    return [
        tf.function(tf.sin, autograph=False)(x),
        *(tf.cond(tf.reduce_sum(x) > 0, lambda f=f: f(x), lambda: -x) for f in (tf.sin, checked)),
        *(tf.switch_case(index(), [lambda: -x, lambda f=f: f(x)]) for f in (tf.sin, checked)),
        *(tf.while_loop(lambda i, _: i < 3, lambda i, h, f=f: (i + 1, f(h)), (0, x))[1] for f in (tf.sin, checked)),
        tf.ensure_shape(x, SHAPE),
        v1.placeholder_with_default(x, SHAPE),
        tf.einsum("bhwc,cd->bhd", x, numbers(4, 2)),
    ]


class Operators(Case):
    @classmethod
    def setUpClass(cls):
        cls.graphs = {make.__name__: graph_def(make, SHAPE) for make in (elementwise, layers, moves, control)}

    def each_graph(self, *names):
        return [(name, self.save(self.graphs[name], f"{name}.pb")) for name in names or self.graphs]

    def test_the_evaluator_agrees_with_a_session(self):
        for name, source in self.each_graph():
            with self.subTest(name):
                got = {}
                for turn in range(2):
                    np.savez(self.folder / "in.npz", x=input_for(SHAPE, turn))
                    results = self.edited("run", source, "--inputs", self.folder / "in.npz", suffix=".npz")
                    got |= {(turn, key): array for key, array in np.load(results).items() if key[0] == "y"}
                self.assert_same(got, results_of(source), 1e-4)

    def test_each_kernel_is_called(self):
        rows = re.sub(
            r'"\s+"', "", "".join(path.read_text() for path in (FRAMEWORK / "dialect" / "kernels").glob("*.cpp"))
        )
        kernels = {op for row in re.findall(r'^    {"([A-Z][\w ]+)",', rows, re.MULTILINE) for op in row.split()}
        called = {op for _, source in self.each_graph() for op in self.operators_of(source)}
        self.assertGreater(len(kernels), 130)
        self.assertEqual(kernels - called, {"Const", "ReadVariableOp", "ResourceGather"})

    def test_inference_finds_the_type_of_each_result(self):
        for name, source in self.each_graph("elementwise", "layers", "moves"):
            with self.subTest(name):
                text = self.gm("simplify", source, "--shape", "x=3,6,8,4", "--to", "txt", "--skip", "algebra").stdout
                found = {name: eval(sizes) for name, sizes in re.findall(r"%(y\w*): \w+(\[.*?\])", text)}
                self.assertEqual(found, {key: list(array.shape) for (_, key), array in results_of(source).items()})

    def test_simplifying_keeps_the_results(self):
        for name, source in self.each_graph():
            with self.subTest(name):
                self.check("simplify", source, "--rules", "all", "--inline", "--verify", tolerance=1e-4)

    def test_each_call_can_be_made_anew(self):
        """The writer must derive every attribute that TensorFlow wants."""
        for name, source in self.each_graph("elementwise", "layers", "moves"):
            with self.subTest(name):
                with session_of(source) as session:
                    ops = {op.type for op in session.graph.get_operations() if op.inputs and len(op.outputs) == 1}
                call = "@call(%all..., ...rest)"
                names = ", ".join(sorted(ops - {"ConcatV2", "Identity"}))
                rule = self.save(f"graph(%all):\n return ({{{names}}}{call})\nreplace:\n return ({call})", "anew.txt")
                self.check("rewrite", source, "--pattern", rule)
                report = self.gm("rewrite", source, "--pattern", rule, "--dry-run", "--explain").stderr
                self.assertRegex(report, r"\b[1-9]\d* applied")
                self.assertNotIn("refused", report)

    def test_text_and_binary_hold_the_same_graph(self):
        for name, source in self.each_graph():
            with self.subTest(name):
                self.assertEqual(parsed(self.edited("convert", source, suffix=".pbtxt")), self.graphs[name])
                theirs = self.save(str(self.graphs[name]), "in.pbtxt")
                self.assertEqual(parsed(self.edited("convert", theirs, suffix=".pb")), self.graphs[name])

    def test_the_generated_tables_are_current(self):
        tables = ["dialect/tensorflow.txt", "text/schema_tables.inc"]
        for table in tables:
            (self.folder / table).parent.mkdir()
        subprocess.run(
            [sys.executable, "-B", ROOT / "tools" / "signatures" / "tensorflow_ops.py", self.folder], check=True
        )
        for table in tables:
            ours, theirs = ((folder / table).read_text().splitlines()[1:] for folder in (FRAMEWORK, self.folder))
            self.assertEqual(ours, theirs)
