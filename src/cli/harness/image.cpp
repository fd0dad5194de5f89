#include "cli/harness/image.hpp"

#include <algorithm>
#include <cstring>

#include "base/checked.hpp"
#include "cli/harness/data.hpp"

namespace tilefly::harness {
namespace {

/// More than a tile or a vector overshoots by.
constexpr std::int64_t guard_bytes = 4096;
constexpr std::int64_t alignment = 256;

void paint(std::byte* to, std::size_t bytes, std::uint16_t filler) {
  for (std::size_t done = 0; done + 1 < bytes; done += sizeof filler)
    std::memcpy(to + done, &filler, sizeof filler);
}

}  // namespace

Image blank_image(std::initializer_list<tilefly_array> arrays, std::uint16_t filler) {
  std::int64_t before = 0;
  std::int64_t after = 0;
  for (const tilefly_array& array : arrays) {
    const Extent extent = extent_of(array);
    before = std::max(before, checked_multiply(extent.before, element_bytes(array)));
    after = std::max(after, checked_multiply(extent.count - extent.before, element_bytes(array)));
  }
  const std::int64_t origin = round_up(before, alignment) + guard_bytes;
  Image image{.bytes = std::vector<std::byte>(checked_add(origin + guard_bytes, after)),
              .origin = static_cast<std::size_t>(origin)};
  paint(image.bytes.data(), image.bytes.size(), filler);
  return image;
}

std::byte* element(Image& image, const tilefly_array& array, std::int64_t offset) {
  return image.bytes.data() + image.origin + offset * element_bytes(array);
}

void write_operand(const Call& call, std::size_t operand, Image& image) {
  const RandomArray array(call, operand, 0);
  if (array.view().rank == 0) {
    store_scalar(call, operand, element(image, array.view(), 0));
    return;
  }
  // A product must not read what it multiplies by 0.
  const auto& [alpha, beta] = call.as<ProductParameters>();
  if (call.is<ProductParameters>() && (operand < call.inputs.size() ? alpha : beta) == 0.0) return;
  const int parts = parts_of(type_of(array.view()));
  const DType real = array.reals().type;
  for_each_offset(array.view(), [&](std::int64_t offset) {
    for (int part = 0; part < parts; ++part)
      store_real(real, array.reals()[(array.extent().before + offset) * parts + part],
                 element(image, array.view(), offset) + part * size_of(real));
  });
  if (call.as<TransformParameters>().scratch_input)
    make_hermitian(call, element(image, array.view(), 0), TILEFLY_MEMORY_HOST);
}

Image input_image(const Call& call, std::size_t operand) {
  Image image = blank_image({call.stored_array(operand)}, input_filler);
  write_operand(call, operand, image);
  return image;
}

PlacedImage::PlacedImage(const Image& image, std::int32_t memory, std::size_t shift)
    : origin_(image.origin), memory_(memory), shift_(shift), room_(image.bytes.size() + shift, memory) {
  write(image);
}

Image PlacedImage::read_back() const {
  Image image{.bytes = std::vector<std::byte>(room_.size() - shift_), .origin = origin_};
  transfer(image.bytes.data(), room_.data() + shift_, image.bytes.size(), memory_);
  return image;
}

void PlacedImage::write(const Image& image) {
  transfer(room_.data() + shift_, image.bytes.data(), image.bytes.size(), memory_);
}

}  // namespace tilefly::harness
