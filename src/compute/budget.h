#pragma once

#include <cstdint>
#include <memory>

namespace graphmatch::compute {

/// What one element of any kernel and one call count as, where a multiply-add in a product is one step.
inline constexpr double kStepsPerElement = 8;
inline constexpr double kStepsPerCall = 10'000;

/// Limits what kernels use on this thread for as long as it lives. Each charge comes before the work, and one that
/// would pass a limit throws Failure. Counting steps rather than seconds gives the same answer on every machine.
class Budget {
 public:
  Budget(uint64_t bytes, uint64_t steps, uint64_t iterations);
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  /// These do nothing on a thread that has no budget.
  static void spendSteps(double steps);
  static void spendElements(double count) { spendSteps(count * kStepsPerElement); }
  static void spendIteration();

 private:
  friend class Reservation;

  Budget* outer_;
  uint64_t mostBytes_;
  uint64_t mostSteps_;
  uint64_t mostIterations_;
  std::shared_ptr<uint64_t> bytes_ = std::make_shared<uint64_t>(0);  // Shared, since an array may outlive the budget.
  double steps_ = 0;
  uint64_t iterations_ = 0;
};

/// Memory that counts against the budget while this object lives.
class Reservation {
 public:
  explicit Reservation(uint64_t bytes);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

 private:
  uint64_t bytes_;
  std::shared_ptr<uint64_t> total_;
};

}  // namespace graphmatch::compute
