#include "mpi/team.hpp"

namespace tilefly::mpi {
namespace {

[[noreturn]] void throw_failure(Status status, const char* cause) {
  Failure failure;
  failure.set(status, cause);
  throw Failure(failure);
}

/// These are found before there is anyone to tell.
void check_usable(MPI_Comm communicator) {
  if (!mpi_is_running()) throw_failure(Status::invalid, "MPI is not running; call MPI_Init first");
  if (communicator == MPI_COMM_NULL || communicator == MPI_Comm{}) {
    throw_failure(Status::invalid, "communicator is null; pass one that this rank belongs to");
  }
  int joins_groups = 0;
  check_mpi(MPI_Comm_test_inter(communicator, &joins_groups));
  if (joins_groups != 0)
    throw_failure(Status::invalid, "communicator joins two groups; merge it with MPI_Intercomm_merge");
}

int team_key() {
  static const int key = [] {
    const auto forget = [](MPI_Comm, int, void* team, void*) -> int {
      delete static_cast<std::shared_ptr<Team>*>(team);
      return MPI_SUCCESS;
    };
    int created = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &created, nullptr));
    return created;
  }();
  return key;
}

}  // namespace

bool mpi_is_running() {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun != 0 && has_ended == 0;
}

void check_mpi(int result) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  throw_failure(Status::device_error, text.data());
}

Communicator::~Communicator() {
  if (handle != MPI_COMM_NULL && mpi_is_running()) MPI_Comm_free(&handle);
}

std::shared_ptr<Team> Team::of(MPI_Comm communicator) {
  check_usable(communicator);
  std::shared_ptr<Team>* kept = nullptr;
  int is_kept = 0;
  check_mpi(MPI_Comm_get_attr(communicator, team_key(), static_cast<void*>(&kept), &is_kept));
  if (is_kept != 0) return *kept;

  Team team(communicator);
  std::unique_ptr<std::shared_ptr<Team>> lasting;
  team.together(0, [&] { lasting = std::make_unique<std::shared_ptr<Team>>(std::make_shared<Team>()); });
  std::shared_ptr<Team> result = *lasting;
  *result = std::move(team);
  check_mpi(MPI_Comm_set_attr(communicator, team_key(), lasting.release()));
  return result;
}

Team::Team(MPI_Comm original) {
  check_mpi(MPI_Comm_dup(original, &own_.handle));
  check_mpi(MPI_Comm_rank(original, &rank_));
  check_mpi(MPI_Comm_size(original, &size_));
  Communicator machine;
  check_mpi(MPI_Comm_split_type(own_.handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine.handle));
  check_mpi(MPI_Comm_size(machine.handle, &ranks_on_this_machine_));
}

void Team::agree(const Failure& own) const {
  // The least of a value and of its complement tell whether all are equal.
  std::array<std::int64_t, 5> least{own.status == TILEFLY_OK ? size_ : rank_, call_id_, ~call_id_, scalars_,
                                    ~scalars_};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT64_T, MPI_MIN, communicator()));
  if (least[1] != ~least[2]) {
    throw_failure(Status::invalid,
                  "the ranks are in different calls, or run different plans; all must do the same");
  }
  if (const auto culprit = static_cast<int>(least[0]); culprit != size_) {
    Failure shared{.status = own.status};
    static_cast<void>(
        std::snprintf(shared.cause.data(), shared.cause.size(), "rank %d: %.2000s", rank_, own.cause.data()));
    check_mpi(MPI_Bcast(&shared, sizeof shared, MPI_BYTE, culprit, communicator()));
    throw Failure(shared);
  }
  if (least[3] != ~least[4]) {
    throw_failure(Status::invalid, "the ranks disagree on alpha or beta; pass the same values on all");
  }
}

Metrics Team::largest(Metrics own) const {
  agree();
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, own.data(), static_cast<int>(own.size()), MPI_DOUBLE, MPI_MAX,
                          communicator()));
  return own;
}

Communicator Team::split(int group, int rank) const {
  agree();
  Communicator part;
  check_mpi(MPI_Comm_split(communicator(), group, rank, &part.handle));
  return part;
}

}  // namespace tilefly::mpi
