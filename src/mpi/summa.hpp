// Products by SUMMA: c stays where it is, and panels of a and b are broadcast along the rows and the columns
// of its grid. If a factor is not distributed as c is, each panel is redistributed first.
#pragma once

#include <optional>
#include <string>

#include "mpi/cyclic.hpp"
#include "mpi/fitting.hpp"

namespace tilefly::mpi {

/// A rank's row and column in a grid.
using Position = std::array<int, 2>;
inline constexpr Position outside{-1, -1};

struct Matrix {
  std::array<Cyclic, 2> axes{};
  std::vector<Position> positions{};  ///< Of each rank.
};

/// The same on every rank.
struct ProductJob {
  DType type = DType::f32;
  std::array<Matrix, caller_buffers> matrices{};
  bool on_device = false;
  Limits limits{};

  /// The scratch memory that a rank may take.
  [[nodiscard]] std::int64_t allowance(int rank) const;
};

/// A rank's place among those that share the panels of one input, as MPI_Comm_split takes it.
struct GroupRank {
  int group = 0;
  int rank = 0;
};

/// Nothing outside c's grid.
std::optional<GroupRank> group_rank_of(const ProductJob& job, int input, int rank);

/// The fastest that fits every rank's allowance, or else 1.
std::int64_t choose_panel_width(const ProductJob& job, const MaxOverRanks& largest);

Schedule schedule_of(const ProductJob& job, std::int64_t panel_width, const LocalRank& local_rank);

std::string describe(const ProductJob& job, std::int64_t panel_width);

}  // namespace tilefly::mpi
