// What the switches that change machine code add to the run-time compiler's input.
#pragma once

#include "gpu/source.hpp"
#include "gpu/switches.hpp"

namespace tilefly::gpu {

/// The checksum changes with each switch that applies, and with no other.
Source with_switches(Source source, const KernelSwitches& switches);

}  // namespace tilefly::gpu
