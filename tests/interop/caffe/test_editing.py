"""Rewritten, merged and extracted models, in OpenCV and in Caffe."""

from __future__ import annotations

from judging import CLASSIFIER, FIXTURES, Case, needs_caffe

from building import convolution, layer, normalisation, save, source  # isort: skip

TANH_BY_SIGMOID = "Power(Sigmoid(Power(%x, scale=2)), scale=2, shift=-1)"


def swapping(old: str, new: str) -> str:
    return f"graph(%x):\n  return ({old})\nreplace:\n  return ({new})\n"


class Rewriting(Case):
    def test_the_built_in_rules(self) -> None:
        left = self.check("rewrite", CLASSIFIER, "--rules", "all", "--verify")
        self.assertEqual(left, {"Convolution": 1, "ReLU": 1, "Pooling": 1, "InnerProduct": 1, "Softmax": 1})

    def test_normalisation_folds_into_each_kind_of_layer(self) -> None:
        grouped = "convolution_param { num_output: 6 group: 2 kernel_size: 3 stride: 2 bias_term: false }"
        layers = [
            source("data", 2, 4, 5, 5),
            layer("up", "Deconvolution", "data", rest=grouped, blobs=[[4, 3, 3, 3]]),
            *normalisation("up", 6),
            layer("down", "Convolution", "up", rest=grouped, blobs=[[6, 3, 3, 3]]),
            *normalisation("down", 6),
            layer("pool", "Pooling", "down", rest="pooling_param { kernel_size: 2 stride: 2 }"),
            *normalisation("pool", 6),
            layer("fc", "InnerProduct", "pool", rest="inner_product_param { num_output: 3 }", blobs=[[3, 54], [3]]),
            *normalisation("fc", 3),
        ]
        left = self.check(
            "rewrite", save(self.folder / "in.prototxt", layers), "--rules", "fold_batch_norm", "--verify"
        )
        self.assertEqual((left["BatchNorm"], left["Scale"]), (0, 1))

    def test_equal_layers_are_shared_before_a_write_in_place(self) -> None:
        layers = [
            source("data", 1, 3, 4, 4),
            layer("a", "TanH", "data"),
            layer("relu", "ReLU", "a", "a"),
            layer("b", "TanH", "data"),
            layer("sum", "Eltwise", "a b"),
        ]
        self.assertEqual(self.check("simplify", save(self.folder / "in.prototxt", layers))["TanH"], 1)

    def test_a_v1_file_stays_one_or_is_upgraded(self) -> None:
        for new, word in [
            (TANH_BY_SIGMOID, "layers"),
            ("Power(Sigmoid(Scale(%x, [2.0, 2.0])), scale=2, shift=-1)", "layer"),
        ]:
            with self.subTest(new):
                rule = self.text_file(swapping("TanH(%x)", new))
                self.assertEqual(self.check("rewrite", FIXTURES / "legacy.prototxt", "--pattern", rule)["TanH"], 0)
                self.assertIn(f'{word} {{ name: "fc"', (self.folder / "out.prototxt").read_text())

    @needs_caffe
    def test_a_fold_leaves_the_layer_that_shared_its_weights(self) -> None:
        self.assertEqual(self.check("simplify", FIXTURES / "residual.prototxt", opencv=False)["BatchNorm"], 0)

    @needs_caffe
    def test_a_write_still_shows_through_a_view(self) -> None:
        rule = self.text_file(swapping("Sigmoid(%x)", "Power(TanH(Power(%x, scale=0.5)), scale=0.5, shift=0.5)"))
        self.assertEqual(
            self.check("rewrite", FIXTURES / "aliases.prototxt", "--pattern", rule, opencv=False)["TanH"], 1
        )

    @needs_caffe
    def test_a_constant_bottom_is_a_parameter_layer(self) -> None:
        rule = self.text_file(swapping("ReLU(%x)", 'Eltwise(%x, tensor(f32[1, 4, 8, 8], 0.0), operation="MAX")'))
        self.check("rewrite", CLASSIFIER, "--pattern", rule, opencv=False)
        self.assertIn('type: "Parameter"', (self.folder / "out.prototxt").read_text())

    @needs_caffe
    def test_the_training_net_outlives_an_edit(self) -> None:
        rule = self.text_file(swapping("TanH(%x)", TANH_BY_SIGMOID))
        self.assertEqual(
            self.check("rewrite", FIXTURES / "phases.prototxt", "--pattern", rule, opencv=False)["TanH"], 0
        )
        self.assertEqual(list(self.in_caffe(self.folder / "out.prototxt", {}, "TRAIN")), ["loss"])


class Regions(Case):
    def test_two_extracted_halves_give_the_whole(self) -> None:
        front = self.edited("extract", CLASSIFIER, "--end", "conv1/relu", name="front")
        back = self.edited("extract", CLASSIFIER, "--start", "pool1", "--end", "prob", name="back")
        feeds = self.feeds_for(CLASSIFIER)
        between = {"conv1": self.in_opencv(front, feeds)["0"]}
        self.assert_same(self.in_opencv(back, between), self.in_opencv(CLASSIFIER, feeds))

    def test_a_merged_operator_is_evaluated_after_it_is_read(self) -> None:
        merged = self.edited("merge", CLASSIFIER, "--start", "conv1/bn", "--end", "pool1", "--op", "Block")
        feeds = self.feeds_for(CLASSIFIER)
        self.assertEqual(self.operators_of(merged)["Block"], 1)
        self.assert_same({"0": self.in_gm(merged, feeds)["prob"]}, self.in_opencv(CLASSIFIER, feeds))

    @needs_caffe
    def test_stock_caffe_runs_a_merged_operator(self) -> None:
        for name, start, end in [
            ("residual", "left/bn", "sum"),
            ("phases", "hard", "hard"),
            ("legacy", "conv", "squash"),
        ]:
            with self.subTest(name):
                bounds = ["--start", start, "--end", end, "--op", "Block"]
                self.assertEqual(self.check("merge", FIXTURES / f"{name}.prototxt", *bounds, opencv=False)["Block"], 1)

    @needs_caffe
    def test_the_outputs_of_a_cut_are_those_that_caffe_gives(self) -> None:
        layers = [
            source("data", 1, 3, 4, 4),
            convolution("conv", "data", 3, 4),
            layer("halves", "Slice", "conv", "a b"),
            layer("squash", "TanH", "a"),
            layer("other", "Sigmoid", "b"),
        ]
        cut = self.edited("extract", save(self.folder / "in.prototxt", layers), "--end", "conv,squash")
        feeds = self.feeds_for(cut)
        results = self.in_caffe(cut, feeds)
        self.assertEqual(sorted(results), ["conv", "squash"])
        self.assert_same(self.in_gm(cut, feeds), results)
