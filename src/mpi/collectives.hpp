// The MPI calls behind a schedule's exchanges.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "mpi/team.hpp"

namespace tilefly::mpi {

/// Whether MPI takes pointers to device memory.
bool mpi_is_cuda_aware();

/// For the broadcasts of each input.
using Groups = std::array<Communicator, 2>;

/// Allocates only when it is made, so that a rank which has failed can still take its part in a run.
class Collectives {
 public:
  /// Collective. The arguments must outlive this.
  Collectives(const Team& team, const Schedule& schedule, const Groups& groups, const Limits& limits);

  void start(const AllToAll& call, const std::byte* sent, std::byte* received);
  void start(const Broadcast& call, std::byte* data);
  void wait(Wait step);

  /// Most MPIs move data only while they are being called.
  void make_progress();

 private:
  struct Datatype {
    Datatype() = default;
    Datatype(Datatype&& other) noexcept { std::swap(handle, other.handle); }
    Datatype& operator=(Datatype&&) = delete;
    ~Datatype();

    MPI_Datatype handle = MPI_DATATYPE_NULL;
  };

  /// What MPI reads, for one direction of an all-to-all, until it is complete.
  struct Lists {
    std::vector<int> counts{};
    std::vector<int> displacements{};
    std::vector<MPI_Datatype> types{};
  };

  /// A broadcast, or else the all-to-all whose lists have the same request.
  struct Started {
    const void* from = nullptr;
    void* to = nullptr;
    const Broadcast* broadcast = nullptr;
  };

  void start(int request, const Started& started);
  void call_mpi(int request);
  static Datatype large_type(const Message& message, std::int64_t most_bytes);
  void fill(Lists& lists, const MessageList& list) const;

  MPI_Comm all_;
  const Groups& groups_;
  std::vector<MPI_Request> requests_;
  std::vector<Started> started_;               ///< By request.
  std::map<int, std::array<Lists, 2>> lists_;  ///< By request.

  /// Some rank gives MPI device memory, which Open MPI promises to take only in the collectives that block.
  /// Those do not match the others, so then all ranks call them, in place of the wait. A GPU computes
  /// meanwhile as it would during that wait, on what was queued since the start.
  bool blocks_ = false;

  /// Some rank's counts or offsets overflow an int. Then every message is one value of a type that has its
  /// offset and size.
  bool exceeds_int_ = false;
  std::map<const Message*, Datatype> large_types_;
};

}  // namespace tilefly::mpi
