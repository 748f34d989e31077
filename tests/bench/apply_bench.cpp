// Applies a rule file to a model, and prints one line of JSON about that step alone. Usage: apply_bench MODEL RULES
#include <ctime>
#include <iostream>

#include "base/status.h"
#include "graphmatch/io/io.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"

namespace graphmatch {
namespace {

absl::Status run(const char* modelFile, const char* ruleFile) {
  GM_ASSIGN_OR_RETURN(const std::unique_ptr<Model> model, loadModel(modelFile));
  GM_ASSIGN_OR_RETURN(const Bytes text, Bytes::fromFile(ruleFile));
  GM_ASSIGN_OR_RETURN(const std::vector<Rule> rules, parseRules(text.view()));

  const std::clock_t start = std::clock();
  GM_ASSIGN_OR_RETURN(const RewriteReport report, applyRules(*model, rules));
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

  size_t rewrites = 0;
  for (const RewriteReport::RuleCounts& rule : report.rules) rewrites += rule.applied;
  std::cout << cat(R"({"rewrites": )", rewrites, R"(, "cpu_s": )", seconds, "}\n");
  return model->verify();
}

}  // namespace
}  // namespace graphmatch

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: apply_bench MODEL RULES\n";
    return 2;
  }
  const absl::Status status = graphmatch::run(argv[1], argv[2]);
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 2;
}
