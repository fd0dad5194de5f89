#include "mpi/collectives.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "base/settings.hpp"

namespace tilefly::mpi {
namespace {

template <class Symbol>
Symbol* find_extension(const char* name) {
  return reinterpret_cast<Symbol*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

bool mpi_is_cuda_aware() {
  const std::string_view told = environment_variable("TILEFLY_CUDA_AWARE_MPI");
  if (told == "0" || told == "1") return told == "1";
  if (!told.empty()) fail(Status::invalid, "TILEFLY_CUDA_AWARE_MPI is \"{}\"; set it to 0 or 1", told);
  // MPICH's own query comes first, since before release 4.0 its form of the other fails an assertion.
  if (auto* const query = find_extension<int(int, int*)>("MPIX_GPU_query_support")) {
    constexpr int cuda = 0;  // MPIX_GPU_SUPPORT_CUDA
    int is_supported = 0;
    return query(cuda, &is_supported) == MPI_SUCCESS && is_supported != 0;
  }
  // An extension of Open MPI's, which some others have taken up.
  auto* const query = find_extension<int()>("MPIX_Query_cuda_support");
  if (query == nullptr || query() != 1) return false;
  // Open MPI 4 answers by how it was built, even where the support is switched off, as conda-forge ships it.
  const auto* is_switched_on = find_extension<const bool>("opal_cuda_support");
  return is_switched_on == nullptr || *is_switched_on;
}

Collectives::Datatype::~Datatype() {
  if (handle != MPI_DATATYPE_NULL && mpi_is_running()) MPI_Type_free(&handle);
}

Collectives::Datatype Collectives::large_type(const Message& message, std::int64_t most_bytes) {
  Datatype chunk;
  check_mpi(MPI_Type_contiguous(static_cast<int>(most_bytes), MPI_BYTE, &chunk.handle));
  const std::int64_t rest = message.bytes % most_bytes;
  const std::array counts{static_cast<int>(message.bytes / most_bytes), static_cast<int>(rest)};
  const std::array<MPI_Aint, 2> offsets{message.offset, message.offset + message.bytes - rest};
  const std::array<MPI_Datatype, 2> types{chunk.handle, MPI_BYTE};
  Datatype whole;
  check_mpi(MPI_Type_create_struct(2, counts.data(), offsets.data(), types.data(), &whole.handle));
  check_mpi(MPI_Type_commit(&whole.handle));
  return whole;
}

Collectives::Collectives(const Team& team, const Schedule& schedule, const Groups& groups,
                         const Limits& limits)
    : all_(team.communicator()),
      groups_(groups),
      requests_(static_cast<std::size_t>(schedule.requests), MPI_REQUEST_NULL),
      started_(requests_.size()) {
  const Metrics any = team.largest({schedule.farthest_byte() > limits.most_call_bytes ? 1.0 : 0.0,
                                    schedule.transport == Transport::device ? 1.0 : 0.0});
  exceeds_int_ = any[0] != 0;
  blocks_ = any[1] != 0;
  const auto ranks = static_cast<std::size_t>(team.size());
  for (const Command& step : schedule.steps) {
    const auto* call = std::get_if<AllToAll>(&step);
    if (call == nullptr) continue;
    for (Lists& lists : lists_[call->request]) {
      lists.counts.resize(ranks);
      lists.displacements.resize(ranks);
      lists.types.resize(ranks, MPI_BYTE);
    }
    if (!exceeds_int_) continue;
    for (const MessageList* list : {&call->sent, &call->received}) {
      for (const Message& message : list->messages)
        large_types_.emplace(&message, large_type(message, limits.most_call_bytes));
    }
  }
}

void Collectives::fill(Lists& lists, const MessageList& list) const {
  std::ranges::fill(lists.counts, 0);
  for (const Message& message : list.messages) {
    const auto peer = static_cast<std::size_t>(message.peer);
    if (exceeds_int_) {
      lists.counts[peer] = 1;
      lists.types[peer] = large_types_.at(&message).handle;
    } else {
      lists.counts[peer] = static_cast<int>(message.bytes);
      lists.displacements[peer] = static_cast<int>(message.offset);
    }
  }
}

void Collectives::start(const AllToAll& call, const std::byte* sent, std::byte* received) {
  auto& [out, in] = lists_.at(call.request);
  fill(out, call.sent);
  fill(in, call.received);
  // Open MPI takes two equal pointers for an exchange in place, even if one of them is not used.
  start(call.request, {.from = call.sent.messages.empty() ? static_cast<const void*>(&out) : sent,
                       .to = call.received.messages.empty() ? static_cast<void*>(&in) : received});
}

void Collectives::start(const Broadcast& call, std::byte* data) {
  start(call.request, {.to = data, .broadcast = &call});
}

void Collectives::start(int request, const Started& started) {
  started_[static_cast<std::size_t>(request)] = started;
  if (!blocks_) call_mpi(request);
}

void Collectives::wait(Wait step) {
  if (blocks_) {
    call_mpi(step.request);
  } else {
    check_mpi(MPI_Wait(&requests_[static_cast<std::size_t>(step.request)], MPI_STATUS_IGNORE));
  }
}

void Collectives::call_mpi(int request) {
  const auto index = static_cast<std::size_t>(request);
  const auto either = [&](auto* blocking, auto* starting, auto... arguments) {
    check_mpi(blocks_ ? blocking(arguments...) : starting(arguments..., &requests_[index]));
  };
  const auto [from, to, broadcast] = started_[index];
  if (broadcast != nullptr) {
    either(MPI_Bcast, MPI_Ibcast, to, static_cast<int>(broadcast->bytes), MPI_BYTE, broadcast->root,
           groups_[static_cast<std::size_t>(broadcast->group)].handle);
    return;
  }
  const auto& [out, in] = lists_.at(request);
  if (exceeds_int_) {
    either(MPI_Alltoallw, MPI_Ialltoallw, from, out.counts.data(), out.displacements.data(), out.types.data(),
           to, in.counts.data(), in.displacements.data(), in.types.data(), all_);
  } else {
    either(MPI_Alltoallv, MPI_Ialltoallv, from, out.counts.data(), out.displacements.data(), MPI_BYTE, to,
           in.counts.data(), in.displacements.data(), MPI_BYTE, all_);
  }
}

void Collectives::make_progress() {
  int are_complete = 0;
  check_mpi(
      MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &are_complete, MPI_STATUSES_IGNORE));
}

}  // namespace tilefly::mpi
