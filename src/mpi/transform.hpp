// Choosing a transform's route, and turning it into one rank's steps.
#pragma once

#include <string>

#include "mpi/routes.hpp"

namespace tilefly::mpi {

/// The quickest that fits every rank's allowance or, if none does, the one that comes nearest.
Route choose_route(const TransformJob& job, const Largest& largest);

Schedule schedule_of(const TransformJob& job, const Route& route, const Member& member);

std::string describe(const TransformJob& job, const Route& route);

}  // namespace tilefly::mpi
