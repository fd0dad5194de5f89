#include "solvers/host/array_transfer.hpp"

#include <algorithm>
#include <atomic>

#include "solvers/copy/copies.hpp"

namespace tilefly::staging {
namespace {

/// Less is copied before another thread has woken.
constexpr std::size_t least_piece_bytes = std::size_t{256} << 10;

Pieces pieces_of(const Layout& host, Direction direction, int threads) {
  const Layout device = packed(host);
  const CopyProblem copy =
      direction == Direction::to_device ? copy_between(host, device) : copy_between(device, host);
  const std::size_t bytes =
      std::clamp(bytes_of(copy) / static_cast<std::size_t>(threads), least_piece_bytes, channel_bytes);
  return {copy, direction, static_cast<std::int64_t>(bytes / size_of(copy.type))};
}

}  // namespace

ArrayTransfer::HostCopy::HostCopy(const CopyProblem& piece)
    : plan(plan_cpu_copy(canonical(piece), 1)),
      bytes(bytes_of(piece)),
      is_one_run(is_byte_copy(canonical(piece))) {}

ArrayTransfer::ArrayTransfer(const Layout& host, Direction direction, int threads)
    : direction_(direction),
      pieces_(pieces_of(host, direction, threads)),
      full_(pieces_.full()),
      last_(pieces_.last()) {}

void ArrayTransfer::copy(std::int64_t piece, const TransferAddresses& addresses,
                         const BorrowedChannel& channel) const {
  const HostCopy& packing = pieces_.is_last(piece) ? last_ : full_;
  const Offsets start = pieces_.start_of(piece);
  const bool is_direct = addresses.host_is_pinned && packing.is_one_run;
  if (direction_ == Direction::to_device) {
    const std::byte* const host = addresses.host + start.in;
    if (!is_direct) packing.plan.run(Run{}.on({host, channel.buffer()}));
    gpu::copy_bytes(addresses.device + start.out, is_direct ? host : channel.buffer(), packing.bytes,
                    channel.stream());
    gpu::synchronize(channel.stream());
  } else {
    std::byte* const host = addresses.host + start.out;
    const auto note_writing = [&] {
      if (addresses.wrote_to_host != nullptr) std::atomic_ref(*addresses.wrote_to_host) = true;
    };
    if (is_direct) note_writing();
    gpu::copy_bytes(is_direct ? host : channel.buffer(), addresses.device + start.in, packing.bytes,
                    channel.stream());
    gpu::synchronize(channel.stream());
    note_writing();
    if (!is_direct) packing.plan.run(Run{}.on({channel.buffer(), host}));
  }
}

}  // namespace tilefly::staging
