// The driver copies only runs of bytes. So an array goes in pieces, each packed in the order that the
// device's array has, and a side that is not laid out like that is copied through a buffer of its own.
#include "solvers/host/transfer.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/host_memory.hpp"
#include "gpu/memory.hpp"
#include "solvers/copy/copies.hpp"

namespace tilefly {
namespace {

/// Large enough that the wait after each piece is under a percent of its time.
constexpr std::size_t max_piece_bytes = std::size_t{16} << 20;

/// The two copies of a piece: into packed order, and out of it.
struct Halves {
  CopyProblem pack;
  CopyProblem unpack;
};

Halves halves_of(const CopyProblem& piece, Direction direction) {
  Halves halves{.pack = {.type = piece.type, .axes = piece.axes},
                .unpack = {.type = piece.type, .axes = piece.axes}};
  std::int64_t stride = 1;
  for (std::size_t axis = piece.axes.size(); axis-- > 0; stride *= piece.axes[axis].length) {
    halves.pack.axes[axis].out_stride = halves.unpack.axes[axis].in_stride = stride;
  }
  CopyProblem& on_host = direction == Direction::to_device ? halves.pack : halves.unpack;
  on_host.scale = piece.scale;
  on_host.conjugate = piece.conjugate;
  return {.pack = canonical(halves.pack), .unpack = canonical(halves.unpack)};
}

class Piece {
 public:
  Piece(const CopyProblem& piece, Direction direction, const Target& target)
      : bytes_(bytes_of(piece)), uploads_(direction == Direction::to_device) {
    const auto plan_half = [&](const CopyProblem& half, bool on_host) {
      if (is_byte_copy(half)) return Plan{};
      return on_host ? plan_cpu_copy(half, target.threads) : plan_gpu_copy(half, *target.device);
    };
    const Halves halves = halves_of(piece, direction);
    pack_ = plan_half(halves.pack, uploads_);
    unpack_ = plan_half(halves.unpack, !uploads_);
  }

  [[nodiscard]] std::size_t workspace_bytes() const { return (uploads_ ? unpack_ : pack_).run ? bytes_ : 0; }

  void move(const void* from, void* to, const Run& run) const {
    const BorrowedHostMemory host((uploads_ ? pack_ : unpack_).run ? bytes_ : 0);
    std::byte* const near = uploads_ ? host.data() : run.workspace;
    std::byte* const far = uploads_ ? run.workspace : host.data();
    if (pack_.run) pack_.run(run.on({from, near}));
    gpu::copy_bytes(unpack_.run ? far : to, pack_.run ? near : from, bytes_, run.stream);
    if (!uploads_) gpu::synchronize(run.stream);
    if (unpack_.run) unpack_.run(run.on({far, to}));
    if (uploads_) gpu::synchronize(run.stream);
  }

 private:
  std::size_t bytes_;
  bool uploads_;
  Plan pack_;  ///< Each has no `run` where the array itself is packed.
  Plan unpack_;
};

std::int64_t elements_per_piece(const CopyProblem& problem, Direction direction, const Target& target) {
  if (is_byte_copy(problem)) return element_count(problem.axes);
  const Halves halves = halves_of(Pieces(problem, direction, element_count(problem.axes)).full(), direction);
  const bool needs_workspace = !is_byte_copy(direction == Direction::to_device ? halves.unpack : halves.pack);
  const std::size_t bytes =
      needs_workspace ? std::min(max_piece_bytes, target.max_workspace_bytes) : max_piece_bytes;
  if (bytes < size_of(problem.type)) {
    fail(Status::no_memory, "max_device_bytes = {} does not hold one element; raise it", bytes);
  }
  return static_cast<std::int64_t>(bytes / size_of(problem.type));
}

}  // namespace

Plan plan_transfer(const CopyProblem& problem, Direction direction, const Target& target) {
  const Pieces pieces(problem, direction, elements_per_piece(problem, direction, target));
  const Piece full(pieces.full(), direction, target);
  const Piece last(pieces.last(), direction, target);
  const auto move_all = [=](const Run& run) {
    for (std::int64_t piece = 0; piece < pieces.count(); ++piece) {
      const Offsets start = pieces.start_of(piece);
      (pieces.is_last(piece) ? last : full)
          .move(static_cast<const std::byte*>(run.input()) + start.in,
                static_cast<std::byte*>(run.output()) + start.out, run);
    }
  };
  return {.run = move_all, .workspace_bytes = full.workspace_bytes()};
}

}  // namespace tilefly
