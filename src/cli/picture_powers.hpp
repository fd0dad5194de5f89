// Computes what a spectrogram's picture shows, in parts, and at a scale where no power overflows or vanishes.
#pragma once

#include <cstdint>
#include <string>

#include "cli/npy.hpp"
#include "cli/picture.hpp"
#include "problem/text_call.hpp"

namespace tilefly::cli {

/// `signal` is one signal, along its last axis. `call` is its short-time transform to powers, without the
/// arrays.
Picture picture_of(const NpyArray& signal, std::int64_t frames, std::int64_t bins, Call call,
                   const std::string& backend);

}  // namespace tilefly::cli
