#pragma once

#include <vector>

bool has_gpu();

/// The squared magnitudes of a real signal's spectrum, computed on the GPU. Throws std::runtime_error.
std::vector<float> power_spectrum(const std::vector<float>& signal);
