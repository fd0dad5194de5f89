#include "cli/npy.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "cli/harness/values.hpp"

namespace tilefly::cli {
namespace {

/// Elements converted at a time, so that memory is needed for the result alone.
constexpr std::size_t chunk_elements = std::size_t{1} << 16;

/// As NumPy counts it, an empty array is too large if its other lengths are.
std::optional<std::size_t> bytes_for(const Sizes& shape, std::size_t element_bytes) {
  auto bytes = static_cast<std::int64_t>(element_bytes);
  for (const std::int64_t length : shape) {
    if (length > 0 && __builtin_mul_overflow(bytes, length, &bytes)) return std::nullopt;
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : bytes;
}

using Reader = double (*)(const std::byte*);

template <class Number>
double read_number(const std::byte* from) {
  Number number{};
  std::memcpy(&number, from, sizeof number);
  return static_cast<double>(number);
}

template <class... Numbers>
Reader reader_of_size(std::size_t size) {
  Reader reader = nullptr;
  ((reader = sizeof(Numbers) == size ? read_number<Numbers> : reader), ...);
  return reader;
}

/// For one real number, or one part of a complex one.
Reader reader_for(char kind, std::size_t size) {
  if (kind == 'b') return [](const std::byte* from) { return *from == std::byte{0} ? 0.0 : 1.0; };
  if (kind == 'i') return reader_of_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(size);
  if (kind == 'u') return reader_of_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(size);
  if (size == 2) return [](const std::byte* from) { return harness::load_real(DType::f16, from); };
  return reader_of_size<float, double, long double>(size);
}

void convert(const NpyHeader& header, std::byte* from, std::size_t count, DType type, std::byte* to) {
  const int stored_parts = header.kind == 'c' ? 2 : 1;
  const std::size_t part_size = header.size / stored_parts;
  const Reader read = reader_for(header.kind, part_size);
  const DType real = real_of(type);
  for (std::size_t element = 0; element < count; ++element) {
    for (int part = 0; part < parts_of(type); ++part, to += size_of(real)) {
      double value = 0;
      if (part < stored_parts) {
        if (header.swapped) std::reverse(from, from + part_size);
        value = read(from);
        from += part_size;
      }
      harness::store_real(real, value, to);
    }
  }
}

}  // namespace

NpyArray::NpyArray(DType element_type, Sizes lengths, bool fortran_order)
    : type(element_type), shape(std::move(lengths)) {
  const std::optional<std::size_t> bytes = bytes_for(shape, size_of(type));
  if (!bytes) fail(Status::no_memory, "an array of shape {} is too large for any memory", shape_text(shape));
  memory = harness::Memory(*bytes, TILEFLY_MEMORY_HOST);
  strides = dense_strides(fortran_order ? Sizes(shape.rbegin(), shape.rend()) : shape);
  if (fortran_order) std::ranges::reverse(strides);
}

tilefly_array NpyArray::view(const Sizes& view_shape, const Sizes& view_strides) const {
  if (view_shape.size() > TILEFLY_MAX_RANK) {
    fail(Status::invalid, "this takes {} axes, even with neighbouring batch axes merged; the limit is {}",
         view_shape.size(), TILEFLY_MAX_RANK);
  }
  tilefly_array array = tilefly_dense(memory.data(), static_cast<std::int32_t>(type),
                                      static_cast<std::int32_t>(view_shape.size()), view_shape.data());
  array.memory = TILEFLY_MEMORY_HOST;
  std::ranges::copy(view_strides, std::begin(array.stride));
  return array;
}

NpyFile::NpyFile(const std::string& path) : file_(path), header_(read_npy_header(file_)) {
  const std::optional<std::size_t> bytes = bytes_for(header_.shape, header_.size);
  if (!bytes)
    fail(Status::invalid, "{} has a damaged header: no array has the shape {}", file_.name(),
         shape_text(shape()));
  bytes_ = *bytes;
  if (const std::uint64_t left = file_.bytes_left().value_or(bytes_); left < bytes_) cut_short(left);
}

void NpyFile::cut_short(std::uint64_t bytes_there) const {
  fail(Status::invalid, "{} is cut short: the shape {} takes {} bytes, but only {} follow the header",
       file_.name(), shape_text(shape()), bytes_, bytes_there);
}

bool NpyFile::needs_double() const { return header_.size > (is_integer() ? 2U : is_complex() ? 8U : 4U); }

NpyArray NpyFile::read_as(DType type) {
  NpyArray array(type, header_.shape, header_.fortran_order);
  const bool is_ready = !header_.swapped && !is_integer() && is_complex() == tilefly::is_complex(type) &&
                        header_.size == size_of(type);
  const std::size_t elements = bytes_ / header_.size;
  std::vector<std::byte> chunk(is_ready ? 0 : std::min(chunk_elements, elements) * header_.size);
  for (std::size_t done = 0; done < elements; done += chunk_elements) {
    const std::size_t count = std::min(chunk_elements, elements - done);
    std::byte* const to = array.memory.data() + done * size_of(type);
    const std::size_t got = file_.read(is_ready ? to : chunk.data(), count * header_.size);
    if (got < count * header_.size) cut_short(done * header_.size + got);
    if (!is_ready) convert(header_, chunk.data(), count, type, to);
  }
  return array;
}

DType precision_for(std::initializer_list<const NpyFile*> files) {
  const bool is_double =
      std::ranges::any_of(files, &NpyFile::needs_double) || std::ranges::all_of(files, &NpyFile::is_integer);
  return is_double ? DType::f64 : DType::f32;
}

void check_npy_name(const std::string& path) {
  const std::string ending = ending_of(path);
  if (ending.empty() || ending == ".npy") return;
  fail(Status::invalid,
       "{} ends in {}, but this command writes only NumPy's .npy format; end the name in .npy, or give - for "
       "standard output",
       path, ending);
}

void write_npy(const std::string& path, const NpyArray& array) {
  const std::string_view elements(reinterpret_cast<const char*>(array.memory.data()), array.memory.size());
  write_file(path, {npy_header_for(array.type, array.shape), elements});
}

}  // namespace tilefly::cli
