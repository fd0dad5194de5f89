#include "problem/fused_function.hpp"

#include "base/files.hpp"
#include "base/format.hpp"

namespace tilefly {
namespace {

constexpr std::string_view ramp_source = R"(struct {} {{
  using Real = Conditional<{}, double, float>;
  using Value = Conditional<{}, Complex<Real>, Real>;
  using Index = Int64;
  TILEFLY_DEVICE_INLINE static bool is_aligned(const Bindings&) {{ return false; }}
  template <bool Aligned = false>
  TILEFLY_DEVICE_INLINE static Value apply(const Bindings&, Value value, Index offset) {{
    return scaled(value, 1 + static_cast<Real>((offset % 7 + 7) % 7) / 8);
  }}
  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static Value load(const Bindings& bindings, Index offset) {{
    return apply(bindings, static_cast<const Value*>(bindings.in)[offset], offset);
  }}
  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static void store(const Bindings& bindings, Value value, Index offset) {{
    static_cast<Value*>(bindings.out)[offset] = apply(bindings, value, offset);
  }}
}};
)";

/// Mostly for its two remainders in 64 bits.
constexpr double ramp_instructions = 20;

std::complex<double> ramp(std::complex<double> value, std::int64_t offset) {
  return value * (1 + static_cast<double>((offset % 7 + 7) % 7) / 8);
}

}  // namespace

FunctionPointer share(FusedFunction function) {
  function.name = checksum(function.source);
  return std::make_shared<const FusedFunction>(std::move(function));
}

FunctionPointer ramp_function(std::string_view role, DType type, double count) {
  return std::make_shared<const FusedFunction>(
      FusedFunction{.name = "ramp",
                    .source = format(ramp_source, role, is_double(type), is_complex(type)),
                    .instructions = ramp_instructions,
                    .bytes = count * static_cast<double>(size_of(type)),
                    .on_host = ramp});
}

}  // namespace tilefly
