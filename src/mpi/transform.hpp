// Choosing a transform's route, and turning it into one rank's steps.
#pragma once

#include <string>

#include "mpi/routes.hpp"

namespace tilefly::mpi {

/// The quickest that fits every rank's allowance or, if none does, the one that comes nearest.
Decomposition choose_route(const TransformJob& job, const Largest& largest);

Schedule schedule_of(const TransformJob& job, const Decomposition& route, const Member& member);

std::string describe(const TransformJob& job, const Decomposition& route);

}  // namespace tilefly::mpi
