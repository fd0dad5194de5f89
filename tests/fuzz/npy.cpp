// .npy files, with their elements converted to each type that they can have.
#include "cli/npy.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/expectations.hpp"
#include "fuzz/reader.hpp"

namespace tilefly::fuzz {
namespace {

/// Six elements.
std::string file_of(char version, const std::string& type, const char* order, const char* shape) {
  const std::string header =
      format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type, order, shape);
  std::string length(version == 1 ? 2 : 4, 0);
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY" + std::string{version, 0} + length + header +
         std::string(6 * std::stoul(type.substr(2)), 1);
}

std::vector<std::string> seeds() {
  std::vector<std::string> files{file_of(2, "<f4", "True", "(2L, 3L)"), file_of(3, "<f8", "False", "()"),
                                 file_of(1, "<f4", "False", "(0, 4611686)")};
  for (const char* type :
       {"|b1", "|i1", ">i2", "<u4", ">u8", "<f2", ">f4", "=f8", "<f16", "<c8", ">c16", "<c32"})
    files.push_back(file_of(1, type, "False", "(3, 2)"));
  return files;
}

/// The path of a file in memory that now holds `contents`.
std::string path_with(std::string_view contents) {
  static const int file = memfd_create("input", MFD_CLOEXEC);
  expect(ftruncate(file, 0) == 0 && pwrite(file, contents.data(), contents.size(), 0) == std::ssize(contents),
         "a file in memory");
  return format("/proc/self/fd/{}", file);
}

bool read(std::string_view input) {
  const std::string path = path_with(input);
  bool is_complex = false;
  if (!is_accepted([&] { is_complex = cli::NpyFile(path).is_complex(); })) return false;
  for (const DType type : {DType::f32, DType::f64, DType::c64, DType::c128}) {
    if (is_complex && !tilefly::is_complex(type)) continue;
    cli::NpyFile file(path);
    try {
      const cli::NpyArray array = file.read_as(type);
      expect(array.shape == file.shape() && array.memory.size() <= input.size() * size_of(type),
             "no more elements than the file has bytes");
    } catch (const Error& error) {
      // The lengths of an empty array may be too great for a wider type.
      expect(error.status() == Status::no_memory && std::ranges::count(file.shape(), 0) > 0, error.what());
    }
  }
  return true;
}

}  // namespace

const Reader npy_reader{.name = "npy", .seeds = seeds, .read = read};

}  // namespace tilefly::fuzz
