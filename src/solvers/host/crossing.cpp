#include "solvers/host/crossing.hpp"

#include <algorithm>
#include <atomic>

#include "solvers/copy/copies.hpp"

namespace tilefly::staging {
namespace {

/// Less is moved before another thread has woken.
constexpr std::size_t least_piece_bytes = std::size_t{256} << 10;

Pieces pieces_of(const Layout& host, Direction direction, int movers) {
  const Layout device = packed(host);
  const CopyProblem copy =
      direction == Direction::to_device ? copy_between(host, device) : copy_between(device, host);
  const std::size_t bytes =
      std::clamp(bytes_of(copy) / static_cast<std::size_t>(movers), least_piece_bytes, lane_bytes);
  return {copy, direction, static_cast<std::int64_t>(bytes / size_of(host.type))};
}

}  // namespace

Crossing::HostCopy::HostCopy(const CopyProblem& piece)
    : plan(plan_cpu_copy(canonical(piece), 1)),
      bytes(bytes_of(piece)),
      is_one_run(is_byte_copy(canonical(piece))) {}

Crossing::Crossing(const Layout& host, Direction direction, int movers)
    : direction_(direction),
      pieces_(pieces_of(host, direction, movers)),
      full_(pieces_.full()),
      last_(pieces_.last()) {}

void Crossing::move(std::int64_t piece, const Ends& ends, const BorrowedLane& lane) const {
  const HostCopy& copy = pieces_.is_last(piece) ? last_ : full_;
  const Offsets start = pieces_.start_of(piece);
  const bool is_direct = ends.host_is_pinned && copy.is_one_run;
  if (direction_ == Direction::to_device) {
    const std::byte* const host = ends.host + start.in;
    if (!is_direct) copy.plan.run(Run{}.on({host, lane.buffer()}));
    gpu::copy_bytes(ends.device + start.out, is_direct ? host : lane.buffer(), copy.bytes, lane.stream());
    gpu::synchronize(lane.stream());
  } else {
    std::byte* const host = ends.host + start.out;
    const auto note_writing = [&] {
      if (ends.wrote_to_host != nullptr) std::atomic_ref(*ends.wrote_to_host) = true;
    };
    if (is_direct) note_writing();
    gpu::copy_bytes(is_direct ? host : lane.buffer(), ends.device + start.in, copy.bytes, lane.stream());
    gpu::synchronize(lane.stream());
    note_writing();
    if (!is_direct) copy.plan.run(Run{}.on({lane.buffer(), host}));
  }
}

}  // namespace tilefly::staging
