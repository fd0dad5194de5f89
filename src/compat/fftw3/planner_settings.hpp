// The state of FFTW's planner other than wisdom, for each precision. The program's own FFTW hears of it all.
#pragma once

#include "compat/fftw3/original.hpp"

namespace tilefly::fftw {

/// The most CPU threads that a plan made now may use. As in FFTW, it starts at 1.
int planner_threads(DType precision) noexcept;
void set_planner_threads(DType precision, int threads) noexcept;

int start_threads(DType precision) noexcept;
void make_planner_thread_safe(DType precision) noexcept;
void set_parallel_loop(DType precision, ParallelLoop loop, void* data) noexcept;
void set_time_limit(DType precision, double seconds) noexcept;

/// These return the planner to its first state.
void clean_up(DType precision) noexcept;
void clean_up_threads(DType precision) noexcept;

}  // namespace tilefly::fftw
