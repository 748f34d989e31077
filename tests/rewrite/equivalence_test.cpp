// Rules that are true of pure dataflow must keep the results of any graph, whatever it aliases and overwrites.
#include "base/text.h"
#include "support/graphs.h"
#include "support/random_programs.h"
#include "support/seeds.h"

namespace graphmatch {
namespace {

constexpr std::string_view kTrueRules = R"(
rule double_negation
graph(%x): return (neg(neg(%x)))
replace: return (%x)

rule needless_copy
graph(%x): return ({clone, contiguous, alias}(%x))
replace: return (%x)

rule double_transpose
graph(%x): return (t(t(%x)))
replace: return (%x)

rule view_to_copy
graph(%x): return (t(%x))
replace: return (clone(t(%x)))

rule fuse
graph(%x, %y): return (relu(add(%x, %y)))
replace: return (acme.add_relu(%x, %y))

rule split
graph(%x, %y): return (sub(%x, %y))
replace: return (add(%x, neg(%y)))

rule write_to_own_temporary
graph(%x, %y): return (neg(add(%x, %y)))
replace: return (neg_(add(%y, %x)))

rule write_to_operand
graph(%x): return (relu(%x))
replace: return (relu_(%x))

rule spell_out_write
graph(%x, %y): return (add_(%x, %y))
replace: return (copy_(%x, add(%x, %y)))

rule fuse_with_write
graph(%x, %y): return (add_(%x, neg(%y)))
replace: return (sub_(%x, %y))

rule sink_transpose
graph(%x): return ({neg, relu}@f(t(%x)))
replace: return (t(@f(%x)))

rule reuse_operator
graph(%x, %y): return (relu@f(sub(%x, %y)))
replace:
    %d = sub(%x, %y)
    return (add(%d, @f(neg(%d))))

rule apply_twice
graph(%x): return (relu@f(%x))
replace:
    %c = clone(%x)
    return (add(@f(%c), sub(%c, %x)))

rule siblings
graph(%x, %y): return (add(%x, %y), mul(%x, %y))
replace:
    %sum, %product = acme.add_and_mul(%x, %y)
    return (%sum, %product)

rule common_subexpression
graph(%x): return (neg(%x), neg(%x))
replace:
    %n = neg(%x)
    return (%n, %n)

rule reuse_the_first
graph(%x):
    %a = relu(%x)
    return (%a, relu(%x))
replace: return (%a, %a)

rule two_outputs
graph(%x, %y):
    %n = neg(%x)
    return (%n, add(%n, %y))
replace: return (neg(%x), sub(%y, %x))

rule loose_siblings
graph(%x, %y, %z): return (add(%x, %y), sub(%x, %z))
replace: return (add(%y, %x), neg(sub(%z, %x)))

rule bypass keep
graph(%x, %y): return (add(%y, neg(%x)))
replace: return (sub(%y, %x))

rule cancel keep
graph(%x, %y): return (sub(add(%x, %y), %y))
replace: return (clone(%x))

rule idempotent
graph(%x):
    keep %r = relu(%x)
    return (relu(%r))
replace: return (%r)

rule kept_negation keep
graph(%x): return (neg(neg(%x)))
replace: return (%x)

rule merge_any_two
graph(%x): return (AnyType(AnyType(%x)))

rule merge_chain
graph(%x, %y): return (AnyType(AnyType(%x), %y))

rule merge_siblings
graph(%x, %y): return (AnyType(%x), AnyType(%x, %y))
)";

TEST(Rewriting, KeepsTheResultsOfRandomPrograms) {
  const std::vector<Rule> all = rulesOf(kTrueRules);
  std::map<std::string, size_t> applied;
  size_t checked = 0;
  constexpr uint32_t kUsualSeeds = 10000;
  const uint32_t seeds = seedCount(kUsualSeeds);
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const std::string program = randomProgram(dice);
    std::vector<Rule> rules;
    for (size_t count = 1 + dice.below(5); count > 0; --count) rules.push_back(dice.pick(all));
    const std::unique_ptr<Model> model = modelOf(program);
    const auto expected = resultsOf(*model);

    RewriteOptions options{.maxRounds = 3, .explain = seed % 8 == 0};
    options.onRewrite = [&](auto /*removed*/, auto /*added*/) {
      if (HasFailure()) return;
      ++checked;
      ASSERT_OK(model->verify());
      ASSERT_TRUE(resultsOf(*model) == expected) << program << toText(model->graph());
    };
    const absl::StatusOr<RewriteReport> report = applyRules(*model, rules, options);
    ASSERT_FALSE(HasFailure()) << "seed " << seed << ": " << join(rules, " ", std::mem_fn(&Rule::name));
    if (!report.ok()) {
      ASSERT_THAT(errorOf(report), testing::HasSubstr("do not settle"));  // Some of the rules undo each other.
      continue;
    }
    for (const RewriteReport::RuleCounts& counts : report->rules) applied[counts.name] += counts.applied;
  }
  EXPECT_GT(checked, seeds / 4);
  if (seeds < kUsualSeeds) return;  // It takes that many programs for the rarest rules to fit one.
  for (const Rule& rule : all) {
    EXPECT_GT(applied[rule.name()], 0U) << rule.name();
  }
}

}  // namespace
}  // namespace graphmatch
