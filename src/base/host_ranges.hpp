// Memory that is known to be the host's without asking a GPU's driver, which takes longer than a small
// transform. Nothing that can be unmapped is remembered, since device memory may take its place. That rules
// out blocks from fftw_malloc too: programs release them with free.
#pragma once

namespace tilefly {

/// Whether `address` is in the C library's main heap, the main program's static data, or the part of the
/// calling thread's stack that is in use.
bool is_plainly_on_host(const void* address);

}  // namespace tilefly
