// The ranks of a communicator, and how they stay in step when one fails.
//
// Every collective of planning begins with `agree`. A rank that throws goes straight to an `agree` of its
// own, which meets whichever the others come to next. So all leave by the same failure, from wherever they
// were.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "mpi/fitting.hpp"
#include "mpi/library.hpp"

namespace tilefly::mpi {

bool mpi_is_running();

/// Throws a Failure, for which no other rank is waited. It comes to this only if the communicator's error
/// handler returns.
void check_mpi(int result);

/// May be dropped after MPI has ended.
struct Communicator {
  Communicator() = default;
  Communicator(Communicator&& other) noexcept { std::swap(handle, other.handle); }
  Communicator& operator=(Communicator&& other) noexcept {
    std::swap(handle, other.handle);
    return *this;
  }
  ~Communicator();

  MPI_Comm handle = MPI_COMM_NULL;
};

/// What all ranks must be doing at once: a plan's number for a run, or a negative one for a planning
/// function.
using CallId = std::int64_t;

class Team {
 public:
  /// All plans on a communicator share one duplicate of it, so that ranks which run different ones still
  /// meet.
  static std::shared_ptr<Team> of(MPI_Comm communicator);

  Team() = default;
  explicit Team(MPI_Comm original);

  [[nodiscard]] MPI_Comm communicator() const { return own_.handle; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int ranks_on_this_machine() const { return ranks_on_this_machine_; }

  /// Does `work`, and throws the same Failure on all ranks if it threw on any.
  template <class Work>
  void together(CallId call_id, const Work& work) {
    call_id_ = call_id;
    scalars_ = 0;
    Failure failure;
    try {
      work();
    } catch (const Failure&) {
      throw;
    } catch (...) {
      failure = current_failure();
    }
    agree(failure);
  }

  // These are for use within `together`.

  /// Throws unless all ranks have come this far, in the same call.
  void agree(const Failure& own = {}) const;

  /// Has the next `agree` also require this digest of alpha and beta to be the same on all.
  void compare_scalars(std::uint64_t digest) { scalars_ = static_cast<std::int64_t>(digest); }

  template <class Value>
  std::vector<Value> gather(const Value& own) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    std::vector<Value> all(static_cast<std::size_t>(size_));
    agree();
    check_mpi(MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, communicator()));
    return all;
  }

  [[nodiscard]] Metrics largest(Metrics own) const;

  /// `group` may be MPI_UNDEFINED.
  [[nodiscard]] Communicator split(int group, int rank) const;

  /// Counts from 1, alike on all ranks.
  std::int64_t number_next_plan() { return ++plans_; }

 private:
  Communicator own_;
  int rank_ = 0;
  int size_ = 0;
  int ranks_on_this_machine_ = 0;
  CallId call_id_ = 0;
  std::int64_t scalars_ = 0;
  std::int64_t plans_ = 0;
};

}  // namespace tilefly::mpi
