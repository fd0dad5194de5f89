// One array's way between the host and its packed twin on the device, in pieces that any thread may move.
#pragma once

#include "planner/plan.hpp"
#include "problem/layout.hpp"
#include "solvers/host/lanes.hpp"
#include "solvers/host/pieces.hpp"

namespace tilefly::staging {

/// Both point at the element whose indices are all 0.
struct Ends {
  std::byte* host = nullptr;
  std::byte* device = nullptr;
  bool host_is_pinned = false;    ///< Then its runs of bytes need no buffer.
  bool* wrote_to_host = nullptr;  ///< As in Run.
};

class Crossing {
 public:
  /// `host` is not empty. `movers` is how many threads will share the pieces.
  Crossing(const Layout& host, Direction direction, int movers);

  [[nodiscard]] std::int64_t piece_count() const { return pieces_.count(); }

  /// Complete on return.
  void move(std::int64_t piece, const Ends& ends, const BorrowedLane& lane) const;

 private:
  /// The copy between a piece of the host's array and a lane's buffer.
  struct HostCopy {
    explicit HostCopy(const CopyProblem& piece);

    Plan plan;
    std::size_t bytes;
    bool is_one_run;
  };

  Direction direction_;
  Pieces pieces_;
  HostCopy full_;
  HostCopy last_;
};

}  // namespace tilefly::staging
