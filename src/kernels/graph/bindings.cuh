// What a generated function is given at run time: the addresses of its arrays, and the values of its scalars
// and constants. None of them is ever part of its source.
#pragma once

#include "kernels/common/language.cuh"

namespace tilefly::kernels {

/// A kernel's parameters may have 4 KiB, and each one that a launch copies makes it slower.
inline constexpr int binding_words = 128;

/// An address or a value takes a word, and a complex value in double precision takes two.
struct Bindings {
  Uint64 words[binding_words];
  // The input and the output of the run, for the functions of a problem's operands.
  const void* in;
  void* out;
};

/// A kernel's own arguments, and what its fused functions read.
template <class Own>
struct WithBindings {
  Own own;
  Bindings bindings;
};

}  // namespace tilefly::kernels
