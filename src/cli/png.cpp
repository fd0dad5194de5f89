#include "cli/png.hpp"

#include <png.h>

#include "base/error.hpp"
#include "cli/file.hpp"

namespace tilefly::cli {

void write_png(const std::string& path, std::span<const std::uint8_t> pixels, std::size_t width,
               const Palette& palette) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(width);
  image.height = static_cast<png_uint_32>(pixels.size() / width);
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = std::tuple_size_v<Palette>;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, palette.data()) == 0) {
    fail(Status::internal, "libpng could not encode {}: {}", path, std::string(std::data(image.message)));
  }
  bytes.resize(size);
  write_file(path, {bytes});
}

}  // namespace tilefly::cli
