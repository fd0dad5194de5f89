// The copy between a host array and a packed one on the device, in pieces that any thread may take.
#pragma once

#include "planner/plan.hpp"
#include "problem/layout.hpp"
#include "solvers/host/copy_channel.hpp"
#include "solvers/host/pieces.hpp"

namespace tilefly::staging {

/// Both point at the element whose indices are all 0.
struct TransferAddresses {
  std::byte* host = nullptr;
  std::byte* device = nullptr;
  bool host_is_pinned = false;    ///< Then its runs of bytes need no buffer.
  bool* wrote_to_host = nullptr;  ///< As in Run.
};

class ArrayTransfer {
 public:
  /// `host` is not empty. `threads` will share the pieces.
  ArrayTransfer(const Layout& host, Direction direction, int threads);

  [[nodiscard]] std::int64_t piece_count() const { return pieces_.count(); }

  /// Complete on return.
  void copy(std::int64_t piece, const TransferAddresses& addresses, const BorrowedChannel& channel) const;

 private:
  /// The copy between a piece of the host's array and a channel's buffer.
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
