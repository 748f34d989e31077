"""Partitioned and edited models, in OpenCV and in Caffe."""

from judging import CLASSIFIER, Case, needs_caffe

from building import layer, save, source  # isort: skip


class Bringup(Case):
    def test_a_renamed_layer_keeps_its_weights(self):
        self.check("edit", CLASSIFIER, "--rename", "conv1=first")
        self.assertIn('name: "first"', (self.folder / "out.prototxt").read_text())

    @needs_caffe
    def test_regions(self):
        chip = self.text_file("Convolution, ReLU, Pooling")
        left = self.check("partition", CLASSIFIER, "--supported", chip, opencv=False)
        self.assertEqual((left["Convolution"], left["Region"]), (0, 2))

    @needs_caffe
    def test_a_stripped_model_loads(self):
        dense = layer(
            "fc", "InnerProduct", "data", rest="inner_product_param { num_output: 32 }", blobs=[[32, 32], [32]]
        )
        whole = save(self.folder / "in.prototxt", [source("data", 1, 32), dense])
        stripped = self.edited("edit", whole, "--strip-weights")
        self.assertLess(stripped.with_suffix(".caffemodel").stat().st_size, 100)
        self.assertEqual(self.in_caffe(stripped, self.feeds_for(whole))["fc"].shape, (1, 32))
