// Lists the addresses of a batch's matrices, whether each array is a table of pointers or strided.
#include "kernels/common/primitives.cuh"
#include "kernels/gemm/pointer_arrays.cuh"

namespace tilefly::kernels {

TILEFLY_KERNEL(write_pointer_arrays, PointerArrayArguments, pointer_array_threads, 1) {
  const Int64 members = arguments.whole.members;
  const Int64 member = Int64{block_index()} * pointer_array_threads + thread_index();
  if (member >= members) return;
  const Product product = looked_up(product_in_batch<char, char>(arguments.whole, member));
  const auto is_off = [](const void* address, unsigned alignment) {
    return (reinterpret_cast<Uint64>(address) & (alignment - 1)) != 0;
  };
  const bool is_misaligned = is_off(product.a.data, arguments.a_alignment) ||
                             is_off(product.b.data, arguments.b_alignment) ||
                             is_off(product.c, arguments.c_alignment);
  arguments.is_misaligned[member] = is_misaligned ? 1 : 0;
  arguments.pointers[member] = is_misaligned ? arguments.scratch : product.a.data;
  arguments.pointers[members + member] = is_misaligned ? arguments.scratch : product.b.data;
  arguments.pointers[2 * members + member] = is_misaligned ? arguments.scratch : product.c;
}

}  // namespace tilefly::kernels
