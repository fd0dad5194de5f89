// Times Tilefly's CPU engine against the program's FFTW, for a plan that the program wants measured.
#pragma once

#include <functional>

#include "compat/fftw3/transform.hpp"

namespace tilefly::fftw {

/// False if it fails.
using Contestant = std::function<bool(const Arrays& arrays)>;

/// Whether `ours` is clearly faster. Both run on scratch arrays that lie as `arrays` do, since a program that
/// has wisdom may plan on its data. The transform is not split.
bool ours_is_faster(const Transform& transform, const Arrays& arrays, const Contestant& ours,
                    const Contestant& theirs);

}  // namespace tilefly::fftw
