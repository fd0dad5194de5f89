// How long the program's own calls have taken, on the CPU and on the GPU. The model knows neither the
// program's libraries nor this machine's link, so what was measured comes first.
#pragma once

#include "compat/placement.hpp"

namespace tilefly::compat {

/// The seconds that some work would take, from the quickest calls like it. 0 where there have been too few.
struct Pace {
  double on_cpu = 0;
  double on_gpu = 0;
};

Pace pace_of(const HostWork& work);

void note_pace(const HostWork& work, Executor executor, double seconds);

}  // namespace tilefly::compat
