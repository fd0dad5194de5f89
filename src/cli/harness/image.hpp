// An array's bytes with NaN in its gaps and all around it, so that a stray read or write shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "cli/harness/library.hpp"

namespace tilefly::harness {

// Repeated, each is NaN in every dtype. They differ, so that copying a gap to a gap is seen too.
inline constexpr std::uint16_t input_filler = 0xFFF5;
inline constexpr std::uint16_t output_filler = 0xFFFA;

struct Image {
  std::vector<std::byte> bytes;
  std::size_t origin = 0;  ///< Where `data` points; a multiple of 256.
};

/// Room for all of `arrays` at one address.
Image blank_image(std::initializer_list<tilefly_array> arrays, std::uint16_t filler);

std::byte* element(Image& image, const tilefly_array& array, std::int64_t offset);

/// Writes the first draw of an operand, which counts as for RandomArray.
void write_operand(const Call& call, std::size_t operand, Image& image);

Image input_image(const Call& call, std::size_t operand);

/// A copy of an image in the memory where a plan runs, `shift` bytes off its alignment.
class PlacedImage {
 public:
  PlacedImage(const Image& image, std::int32_t memory, std::size_t shift);

  [[nodiscard]] std::byte* data() const { return room_.data() + shift_ + origin_; }
  [[nodiscard]] Image read_back() const;

  /// `image` has the size of the first.
  void write(const Image& image);

 private:
  std::size_t origin_;
  std::int32_t memory_;
  std::size_t shift_;
  Memory room_;
};

}  // namespace tilefly::harness
