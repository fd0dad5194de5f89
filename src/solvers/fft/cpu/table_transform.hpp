// A transform for planning time, where Rader's and Bluestein's algorithms need the spectrum of a table.
#pragma once

#include <complex>
#include <vector>

namespace tilefly {

/// Forward, unscaled and in place, for any length.
void transform_table(std::vector<std::complex<double>>& values);

}  // namespace tilefly
