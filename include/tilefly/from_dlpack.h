/* Views of DLPack tensors, as NumPy, CuPy, PyTorch and JAX export them. This header is C99 and all inline. It
 * needs DLPack 0.6 or later: the system's, or any copy of dlpack.h that is included before it. */
#ifndef TILEFLY_FROM_DLPACK_H
#define TILEFLY_FROM_DLPACK_H

/* NOLINTBEGIN(modernize-*) */
#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif
#include <stdio.h>
#include <string.h>
#include <tilefly/tilefly.h>

/* Not part of the interface. Each gives 0 for what Tilefly lacks. */
static inline int32_t tilefly_detail_dlpack_dtype(DLDataType type) {
  const int bool_code = 6; /* kDLBool, which DLPack has from 0.8 on. */
  if (type.lanes != 1) return 0;
  if (type.code == bool_code && type.bits == 8) return TILEFLY_BOOL;
  if (type.code == kDLInt && type.bits == 8) return TILEFLY_I8;
  if (type.code == kDLInt && type.bits == 16) return TILEFLY_I16;
  if (type.code == kDLInt && type.bits == 32) return TILEFLY_I32;
  if (type.code == kDLInt && type.bits == 64) return TILEFLY_I64;
  if (type.code == kDLFloat && type.bits == 16) return TILEFLY_F16;
  if (type.code == kDLFloat && type.bits == 32) return TILEFLY_F32;
  if (type.code == kDLFloat && type.bits == 64) return TILEFLY_F64;
  if (type.code == kDLComplex && type.bits == 32) return TILEFLY_CF16;
  if (type.code == kDLComplex && type.bits == 64) return TILEFLY_C64;
  if (type.code == kDLComplex && type.bits == 128) return TILEFLY_C128;
  return type.code == kDLBfloat && type.bits == 16 ? TILEFLY_BF16 : 0;
}

static inline int32_t tilefly_detail_dlpack_memory(DLDeviceType type) {
  if (type == kDLCPU || type == kDLCUDAHost) return TILEFLY_MEMORY_HOST;
  return type == kDLCUDA || type == kDLCUDAManaged ? TILEFLY_MEMORY_DEVICE : 0;
}

/* Sets *array to a view of the tensor's memory. Nothing is copied, so the tensor must outlive the work on it.
 *
 * A tensor that is malformed is TILEFLY_INVALID, and one of a type, rank or device that Tilefly lacks is
 * TILEFLY_UNSUPPORTED. Then *array is a view that every operation refuses, and the reason is written to `why`
 * as by snprintf; tilefly_last_error does not change. `why` may be NULL if `why_bytes` is 0. */
static inline tilefly_status tilefly_from_dlpack(const DLTensor* tensor, tilefly_array* array, char* why,
                                                 size_t why_bytes) {
  if (array) memset(array, 0, sizeof *array);
  if (!tensor || !array) {
    snprintf(why, why_bytes, "tilefly_from_dlpack: %s is NULL; pass its address", array ? "tensor" : "array");
    return TILEFLY_INVALID;
  }
  if (tensor->ndim < 0 || (tensor->ndim > 0 && !tensor->shape)) {
    snprintf(why, why_bytes, "tilefly_from_dlpack: ndim is %d and shape is %s; give a length for each axis",
             tensor->ndim, tensor->shape ? "given" : "NULL");
    return TILEFLY_INVALID;
  }
  if (tensor->ndim > TILEFLY_MAX_RANK) {
    snprintf(why, why_bytes, "tilefly_from_dlpack: ndim is %d; reshape the tensor to at most %d axes",
             tensor->ndim, TILEFLY_MAX_RANK);
    return TILEFLY_UNSUPPORTED;
  }
  const int32_t dtype = tilefly_detail_dlpack_dtype(tensor->dtype);
  if (dtype == 0) {
    snprintf(why, why_bytes,
             "tilefly_from_dlpack: dtype has code %d, bits %d and lanes %d; convert the tensor to float16, "
             "bfloat16, float32, float64, complex32 to complex128, int8 to int64, or bool",
             tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes);
    return TILEFLY_UNSUPPORTED;
  }
  const int32_t memory = tilefly_detail_dlpack_memory(tensor->device.device_type);
  if (memory == 0) {
    snprintf(why, why_bytes,
             "tilefly_from_dlpack: device_type is %d; move the tensor to the CPU or to a CUDA device",
             (int)tensor->device.device_type);
    return TILEFLY_UNSUPPORTED;
  }

  /* An empty tensor may have no data, and one without strides is contiguous. */
  const char* const data = tensor->data ? (const char*)tensor->data + tensor->byte_offset : NULL;
  *array = tilefly_dense(data, dtype, tensor->ndim, tensor->shape);
  array->memory = memory;
  for (int axis = 0; tensor->strides && axis < tensor->ndim; ++axis)
    array->stride[axis] = tensor->strides[axis];
  return TILEFLY_OK;
}
/* NOLINTEND(modernize-*) */

#endif
