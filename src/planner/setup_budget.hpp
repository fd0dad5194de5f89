// When to pay for setting up the GPU, without knowing what work will follow. Work stays on the CPU until the
// time that the GPU would have saved covers the set-up: the break-even rule of the ski-rental problem. While
// one set-up has not been repaid, another must wait longer.
#pragma once

#include <cstdint>
#include <unordered_map>

namespace tilefly {

class SetupBudget {
 public:
  /// One call's case for the GPU. Times are in seconds.
  struct Bid {
    std::uint64_t identity = 0;  ///< Work with the same one shares its set-up.
    double saving = 0;           ///< What the GPU would save on this call, once it is set up.
    double set_up = 0;
    double start = 0;  ///< What is still to be paid for starting CUDA, which all work shares.
  };

  /// Whether this call should go to the GPU. Either way it is counted.
  bool approves(const Bid& bid);

  /// Forgets all savings and set-ups.
  void start_over() { *this = {}; }

 private:
  struct Account {
    double forgone = 0;  ///< What the GPU would have saved on this work so far.
    bool is_set_up = false;
  };

  std::unordered_map<std::uint64_t, Account> accounts_;
  double forgone_ = 0;  ///< The same for all work.
  double balance_ = 0;  ///< Savings that were made, less set-ups that were paid.
};

}  // namespace tilefly
