// Choosing a transform's decomposition, and turning it into one rank's steps.
#pragma once

#include <string>

#include "mpi/decomposition.hpp"

namespace tilefly::mpi {

/// The fastest that fits every rank's allowance or, if none does, the one that comes nearest.
Decomposition choose_decomposition(const TransformJob& job, const MaxOverRanks& largest);

Schedule schedule_of(const TransformJob& job, const Decomposition& decomposition,
                     const LocalRank& local_rank);

std::string describe(const TransformJob& job, const Decomposition& decomposition);

}  // namespace tilefly::mpi
