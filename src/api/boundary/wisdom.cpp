// Wisdom's public calls. The one-call forms drop their plans, which were made with other wisdom.
#include "planner/wisdom.hpp"

#include <cstring>

#include "api/boundary/guard.hpp"
#include "api/plans/cache.hpp"
#include "base/error.hpp"
#include "base/host_memory.hpp"

namespace {

/// Room for the wisdom of many machines, one after another.
constexpr std::size_t max_import_bytes = 16 * tilefly::max_wisdom_bytes;

}  // namespace

using namespace tilefly;

tilefly_status tilefly_export_wisdom(char** text) {
  return api::guarded(__func__, [&] {
    if (text == nullptr) fail(Status::invalid, "text is NULL; pass where the string's address is to go");
    *text = nullptr;
    const std::string wisdom = export_wisdom();
    HostMemory copy = allocate_host(wisdom.size() + 1);
    std::memcpy(copy.get(), wisdom.c_str(), wisdom.size() + 1);
    *text = reinterpret_cast<char*>(copy.release());
  });
}

tilefly_status tilefly_import_wisdom(const char* text) {
  return api::guarded(__func__, [&] {
    if (text == nullptr) fail(Status::invalid, "text is NULL; pass what tilefly_export_wisdom gave");
    const std::size_t bytes = strnlen(text, max_import_bytes + 1);
    if (bytes > max_import_bytes) {
      fail(Status::invalid, "text is longer than {} MiB, which no export is", max_import_bytes >> 20);
    }
    import_wisdom({text, bytes});
    api::clear_plan_cache();
  });
}

void tilefly_forget_wisdom() {
  api::guarded(__func__, [] {
    forget_wisdom();
    api::clear_plan_cache();
  });
}
