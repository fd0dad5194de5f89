/* The C side of tensors.py: a transform between two DLPack tensors, from any library that exports them. */
#include <tilefly/from_dlpack.h>

/* Along the last axis, on the legacy default stream. On failure `why` has the reason. */
tilefly_status dlpack_fft(const DLTensor* from, const DLTensor* to, char* why, size_t why_bytes) {
  tilefly_array in;
  tilefly_array out;
  tilefly_status status = tilefly_from_dlpack(from, &in, why, why_bytes);
  if (status == TILEFLY_OK) status = tilefly_from_dlpack(to, &out, why, why_bytes);
  if (status != TILEFLY_OK) return status;

  status = tilefly_fft(&in, &out, TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD, NULL);
  /* The tensors are only borrowed, and their owner may go on in any stream. */
  if (status == TILEFLY_OK) status = tilefly_wait(NULL);
  if (status != TILEFLY_OK) snprintf(why, why_bytes, "%s", tilefly_last_error());
  return status;
}
