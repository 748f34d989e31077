"""The evaluator and the inference of sizes, on calls that the converter writes."""

import re
import subprocess
import sys

import numpy as np
from judging import FIXTURES, ROOT, Case, by_name, feeds_for, interpreter_of, invoke, tf

from building import Subgraph, converted, normal, packed, parsed, schema, table  # isort: skip

DIALECT = ROOT / "src" / "frameworks" / "tflite" / "dialect"


def elementwise(x):
    y, whole, positive = tf.reverse(x, [2]), tf.cast(x * 5, tf.int32), tf.abs(x) + 0.5
    unary = [
        tf.math.ceil,
        tf.cos,
        tf.exp,
        tf.floor,
        tf.sigmoid,
        tf.negative,
        tf.nn.relu,
        tf.round,
        tf.sign,
        tf.sin,
        tf.tanh,
        tf.nn.relu6,
        tf.nn.leaky_relu,
        tf.nn.elu,
        tf.square,
        tf.nn.softmax,
        tf.nn.log_softmax,
    ]
    binary = [
        tf.add,
        tf.subtract,
        tf.multiply,
        tf.maximum,
        tf.minimum,
        tf.math.squared_difference,
        tf.atan2,
        tf.less,
        tf.less_equal,
        tf.greater,
        tf.greater_equal,
    ]
    return [
        *(function(x) for function in unary),
        *(function(x, y) for function in binary),
        *(function(positive) for function in (tf.math.log, tf.sqrt, tf.math.rsqrt)),
        *(
            function(whole, 3)
            for function in (tf.equal, tf.not_equal, tf.math.floordiv, tf.math.floormod, tf.bitwise.bitwise_xor)
        ),
        x / positive,
        positive**y,
        tf.nn.gelu(x, approximate=True),
        x * tf.nn.relu6(x + 3) / 6,
        tf.add_n([x, y, positive]),
        tf.clip_by_value(x, -1, 1),
        tf.clip_by_value(x, 0, 1),
        tf.nn.relu(x - y * 2),
        tf.cast(whole, tf.float32),
        tf.logical_and(x > 0, y > 0),
        tf.logical_or(x > 1, tf.logical_not(y > 0)),
        tf.where(x > y, x, y),
        tf.where(x > y, x, 1.0),
        tf.nn.relu(x) + normal(4) * -tf.nn.relu(-x),
        tf.math.l2_normalize(x, -1),
    ]


def layers(x):
    results = []
    for padding in ("SAME", "VALID"):
        for stride in (1, 2):
            results += [
                tf.nn.relu6(tf.nn.conv2d(x, normal(2, 3, 4, 5), [stride, 1], padding) + normal(5)),
                tf.nn.depthwise_conv2d(x, normal(3, 2, 4, 2), [1, stride, stride, 1], padding),
                tf.nn.max_pool2d(x, [2, 3], [1, stride], padding),
                tf.nn.avg_pool2d(x, [3, 2], stride, padding),
            ]
        results.append(tf.nn.conv2d(x, normal(2, 2, 2, 6), 1, padding, dilations=[2, 3]))
    batch, rows = tf.shape(x)[0], x[:, 0]
    for corners, centres in [(False, False), (True, False), (False, True)]:
        for resize in (tf.raw_ops.ResizeBilinear, tf.raw_ops.ResizeNearestNeighbor):
            results.append(resize(images=x, size=[4, 13], align_corners=corners, half_pixel_centers=centres))
    for reduce in (tf.reduce_sum, tf.reduce_prod, tf.reduce_max, tf.reduce_min, tf.reduce_mean):
        results += [reduce(x, [1, -1], keepdims=True), reduce(x, 2)]
    return [
        *results,
        tf.reduce_any(x > 2, 1),
        tf.reduce_all(x > -2, 2),
        tf.argmax(x, 1),
        tf.argmin(x, -1, tf.int32),
        tf.nn.conv2d_transpose(x, normal(3, 3, 2, 4), [batch, 12, 16, 2], 2, "SAME"),
        tf.nn.conv2d_transpose(x, normal(3, 2, 2, 4), [batch, 13, 16, 2], 2, "VALID"),
        rows @ normal(4, 3) + normal(3),
        rows[:, 0] @ normal(4, 2),
        tf.matmul(x, x, transpose_b=True),
        tf.matmul(rows, rows, transpose_a=True),
        tf.cumsum(x, 1, exclusive=True, reverse=True),
        *tf.math.top_k(x, 2),
    ]


def random_slice(random):
    def part(size):
        bounds = [random.choice([None, *range(-size - 1, size + 2)]) for _ in range(2)]
        stretch = slice(*bounds, random.choice([None, 2, -1, -3]))
        return stretch if range(size)[stretch] else int(random.integers(-size, size))

    height, width, channels = part(6), part(8), part(4)
    whole = slice(None)
    return [(whole, height, width), (..., channels), (whole, height, None, ..., channels)][random.integers(3)]


def moves(x):
    random, batch = np.random.default_rng(0), tf.shape(x)[0]
    pads, classes = [[0, 0], [1, 2], [2, 0], [0, 1]], tf.argmax(x, -1, tf.int32)
    return [
        *(x[random_slice(random)] for _ in range(40)),
        tf.reshape(x, [batch, -1, 2]),
        tf.reshape(x, [batch * 6, 32]),
        tf.expand_dims(x, -2),
        tf.squeeze(x[:, :1], 1),
        tf.transpose(x, [2, 0, 3, 1]),
        tf.concat([x, -x], -2),
        tf.stack([x, -x], 2),
        *tf.unstack(x, axis=3),
        *tf.split(x, 2, 2),
        *tf.split(x, [1, -1, 2], 1),
        tf.slice(x, [0, 1, 2, 0], [-1, 2, -1, 3]),
        tf.gather(x, [[3, 0], [1, 1]], axis=2),
        tf.gather_nd(x, tf.stack([classes * 0, classes], -1)),
        tf.pad(x, pads),
        tf.pad(x, pads, constant_values=2),
        tf.pad(x, pads, "REFLECT"),
        tf.pad(x, pads, "SYMMETRIC"),
        tf.nn.depth_to_space(x, 2),
        tf.nn.space_to_depth(x, 2),
        tf.space_to_batch(x, [2, 3], [[1, 1], [0, 1]]),
        tf.batch_to_space(tf.tile(x, [6, 1, 1, 1]), [3, 2], [[1, 2], [0, 1]]),
        tf.tile(x, [1, 2, 1, 3]),
        tf.broadcast_to(x[:, :1], tf.shape(x)),
        tf.fill([batch, 2], x[0, 0, 0, 0]),
        tf.zeros_like(x),
        tf.one_hot(classes, 5, axis=1),
        tf.range(batch * 2),
        tf.shape(x, tf.int64),
    ]


def control(x):
    total = tf.while_loop(lambda n, _: n < 3, lambda n, y: (n + 1, y * 0.5 + x), (0, x))[1]
    return [tf.cond(tf.reduce_sum(x) > limit, lambda: tf.sin(total), lambda: total) for limit in (-1e6, 1e6)]


def rare_calls():
    """The converter does not write these."""
    graph = Subgraph()
    x = graph.input("x", [2, 4, 4, 3])
    pool = table("Pool2DOptions", strideW=1, strideH=2, filterWidth=3, filterHeight=2)
    channels = graph.weight("channels", np.int8([[1, -2], [3, 4]]), scale=[0.5, 0.25])
    flags = graph.call(
        "LOGICAL_NOT", [graph.weight("flags", np.array([True, False]))], graph.tensor("negated", [2], "BOOL")
    )
    wider = graph.tensor("wider", [1, 2, 4, 4, 3])
    return packed(
        graph.returning(
            graph.call("L2_POOL_2D", [x], graph.tensor("pooled", [2, 2, 4, 3]), pool),
            graph.call("GELU", [x], graph.tensor("exact", [2, 4, 4, 3])),
            graph.call("RELU_0_TO_1", [x], graph.tensor("clamped", [2, 4, 4, 3])),
            graph.call("PRELU", [x, graph.weight("slopes", normal(1, 1, 3))], graph.tensor("sloped", [2, 4, 4, 3])),
            graph.call(
                "SELECT", [flags, x, graph.weight("other", normal(2, 4, 4, 3))], graph.tensor("picked", [2, 4, 4, 3])
            ),
            graph.call("BROADCAST_TO", [x, graph.weight("sizes", np.int32([1, 2, 4, 4, 3]))], wider),
            graph.call("SQUEEZE", [wider], graph.tensor("squeezed", [2, 4, 4, 3])),
            graph.call("RANK", [x], graph.tensor("rank", [], "INT32")),
            graph.call("SOFTMAX", [x], graph.tensor("without_options", [2, 4, 4, 3])),
            graph.call("RESHAPE", [x], graph.tensor("by_option", [8, 12]), table("ReshapeOptions", newShape=[-1, 12])),
            graph.call("DEQUANTIZE", [channels], graph.tensor("dequantised", [2, 2])),
            graph.call(
                "EMBEDDING_LOOKUP",
                [graph.weight("rows", np.int32([1, 0, 1])), x],
                graph.tensor("looked_up", [3, 4, 4, 3]),
            ),
        )
    )


class Operators(Case):
    @classmethod
    def setUpClass(cls):
        spec = tf.TensorSpec([None, 6, 8, 4], name="x")
        cls.models = {
            make.__name__: converted({"main": (make, spec)}) for make in (elementwise, layers, moves, control)
        }

    def all_models(self):
        weights = FIXTURES / "payloads.tflite"
        return {**self.models, "rare": rare_calls(), "payloads": weights.read_bytes()}

    def test_the_evaluator_agrees_with_the_interpreter(self):
        for name, data in self.all_models().items():
            with self.subTest(name):
                source = self.save(data)
                interpreter = interpreter_of(source)
                feeds = feeds_for(interpreter)
                np.savez(self.folder / "in.npz", **feeds)
                self.gm("run", source, "--inputs", self.folder / "in.npz", "-o", self.folder / "out.npz")
                self.assert_same(
                    dict(enumerate(np.load(self.folder / "out.npz").values())), invoke(interpreter, feeds), 1e-4
                )

    def test_each_kernel_is_called(self):
        rows = "".join(path.read_text() for path in (DIALECT / "kernels").glob("*.cpp"))
        kernels = {op for row in re.findall(r'^    {"([A-Z_0-9 ]+)",', rows, re.MULTILINE) for op in row.split()}
        called = {op for data in self.all_models().values() for op in self.operators_of(self.save(data))}
        self.assertGreater(len(kernels), 90)
        self.assertEqual(kernels - called, {"DENSIFY"})

    def test_inference_finds_the_size_of_each_result(self):
        for name in ("elementwise", "layers", "moves"):
            with self.subTest(name):
                model = parsed(self.models[name])
                interpreter = interpreter_of(self.save(self.models[name]))
                results = by_name(invoke(interpreter, feeds_for(interpreter)), model)
                wanted = {name: list(array.shape) for name, array in results.items()}
                for operator in model.subgraphs[0].operators:
                    for index in operator.outputs:
                        vars(model.subgraphs[0].tensors[index]).update(shape=[], shapeSignature=None, hasRank=False)
                text = self.gm("convert", self.save(packed(model)), "--to", "txt").stdout
                stated = dict(re.findall(r'%"([^"]*)": \w+(\[.*?\])', text))
                self.assertEqual({name: eval(stated[name].replace('"', ""), {"s0": 3}) for name in wanted}, wanted)

    def test_simplifying_keeps_the_results(self):
        for name, data in self.models.items():
            with self.subTest(name):
                self.check("simplify", self.save(data), "--rules", "all,tflite", "--verify", tolerance=1e-4)

    def test_a_fixed_batch_leaves_no_arithmetic_on_sizes(self):
        for name in ("layers", "moves"):
            with self.subTest(name):
                left = self.check("simplify", self.save(self.models[name]), "--dim", "s0=3", tolerance=1e-4)
                self.assertEqual(left["SHAPE"], 1 if name == "moves" else 0)  # That one is an output.
                tensors = parsed((self.folder / "out.tflite").read_bytes()).subgraphs[0].tensors
                self.assertEqual([tensor.name for tensor in tensors if tensor.shapeSignature is not None], [])

    def test_each_call_can_be_made_anew(self):
        """The version of a new call must be one that the interpreter has."""
        builtins = {name for name in vars(schema.BuiltinOperator) if name.isupper()}
        for name in ("elementwise", "layers", "moves"):
            with self.subTest(name):
                source = self.save(self.models[name])
                ops = sorted(set(self.operators_of(source)) & builtins - {"SPLIT", "SPLIT_V", "UNPACK", "TOPK_V2"})
                call = "@call(%all..., ...rest)"
                rule = f"graph(%all):\n return ({{{', '.join(ops)}}}{call})\nreplace:\n return ({call})"
                self.check("rewrite", source, "--pattern", self.save(rule, "anew.txt"))
                done = self.gm("rewrite", source, "--pattern", self.folder / "anew.txt", "--dry-run", "--explain")
                self.assertRegex(done.stderr, r"\b[1-9]\d* applied")
                self.assertNotIn("refused", done.stderr)

    def test_the_generated_tables_are_current(self):
        subprocess.run(
            [sys.executable, "-B", ROOT / "tools" / "signatures" / "tflite.py", self.folder],
            check=True,
            capture_output=True,
        )
        for name in ("tflite.txt", "schema_tables.inc"):
            ours, theirs = ((folder / name).read_text().splitlines()[1:] for folder in (DIALECT, self.folder))
            self.assertEqual(ours, theirs)
