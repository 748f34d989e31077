// A plugin library for detector.onnx. It merges decoding and suppression, and reads its params out of the model.

#include <graphmatch/subgraph/plugin.h>

namespace {

using namespace graphmatch;

class Decode : public ParserOp {
 public:
  static constexpr std::string_view opType = "Decode";
  static inline const Plugin::Names startNodes = {"head/p3/Sigmoid", "head/p4/Sigmoid"};
  static inline const Plugin::Names endNodes = {"boxes", "scores", "labels"};

  Decode(std::string_view framework, const OpInfos& opInfos) {
    if (framework != "ONNX") throw std::invalid_argument("this plugin knows ONNX only");
    const OpInfo& suppression = opInfos.at("nms/NonMaxSuppression");
    params["centred"] = suppression.attributes.at("center_point_box");
    params["iou"] = suppression.constants.at("iou_threshold").toDoubles().value().at(0);
    params["channel_axis"] = 1;
    params["batch"] = 1;
    constants["anchors_p3"] = opInfos.at("head/p3/Mul_wh").constants.at("B");
    constants["anchors_p4"] = opInfos.at("head/p4/Mul_wh").constants.at("B");
  }

  absl::StatusOr<std::vector<Type>> inferShape(const std::vector<Type>& inputs) override {
    const DType dtype = inputs.at(0).dtype;
    const Dim found = Dim::symbolic("found");
    return std::vector{Type::tensor(dtype, Shape{found, 4}), Type::tensor(dtype, Shape{found}),
                       Type::tensor(DType::I64, Shape{found})};
  }

  absl::Status nchwToNhwc() override {
    params["channel_axis"] = 3;
    return absl::OkStatus();
  }

  absl::Status multiBatchTransform(int64_t /*originBatchSize*/, int64_t newBatchSize) override {
    params["batch"] = newBatchSize;
    return absl::OkStatus();
  }
};

}  // namespace

extern "C" void graphmatchRegisterPlugins(PluginRegistry& registry) { registry.add<Decode>(); }
