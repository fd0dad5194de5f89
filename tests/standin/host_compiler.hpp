// Builds kernels for the model with the host compiler.
#pragma once

#include <string>

#include "standin/machine.hpp"

namespace tilefly::standin {

/// The kernel `name` of `text`, or null if the text has none. `architecture` is such as "80" or "90a".
/// Aborts, with the compiler's messages, if it does not compile. The result is kept on disk, by content.
const KernelEntry* build_kernel(const std::string& text, const std::string& name,
                                const std::string& architecture);

}  // namespace tilefly::standin
