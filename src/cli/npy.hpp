// Arrays in NumPy's .npy files.
#pragma once

#include <tilefly/tilefly.h>

#include <initializer_list>
#include <string>

#include "cli/harness/library.hpp"
#include "cli/npy_header.hpp"

namespace tilefly::cli {

/// A dense array in host memory, of any rank.
struct NpyArray {
  /// Its elements are not set.
  NpyArray(DType element_type, Sizes lengths, bool fortran_order = false);

  DType type;
  Sizes shape;
  Sizes strides;
  harness::Memory memory;

  [[nodiscard]] bool empty() const { return memory.size() == 0; }

  /// A view of the same memory. Throws invalid if it has too many axes.
  [[nodiscard]] tilefly_array view(const Sizes& view_shape, const Sizes& view_strides) const;
};

/// A file whose header has been read, and whose length agrees with it.
class NpyFile {
 public:
  explicit NpyFile(const std::string& path);

  [[nodiscard]] const Sizes& shape() const { return header_.shape; }
  [[nodiscard]] bool is_complex() const { return header_.kind == 'c'; }
  [[nodiscard]] bool is_integer() const { return header_.kind != 'f' && !is_complex(); }

  /// Whether single precision would lose digits, which is how NumPy promotes.
  [[nodiscard]] bool needs_double() const;

  /// Converts the elements as it reads them, once. `type` is complex if they are.
  NpyArray read_as(DType type);

 private:
  [[noreturn]] void cut_short(std::uint64_t bytes_there) const;

  InputFile file_;
  NpyHeader header_;
  std::size_t bytes_ = 0;
};

/// The real type to compute in: NumPy's promotion, with at least f32, and f64 for integers alone.
DType precision_for(std::initializer_list<const NpyFile*> files);

/// Throws invalid if an output's name has the ending of another format.
void check_npy_name(const std::string& path);

/// `array` is row-major.
void write_npy(const std::string& path, const NpyArray& array);

}  // namespace tilefly::cli
