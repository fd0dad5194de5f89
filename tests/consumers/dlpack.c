/* tilefly_from_dlpack on tensors of every type and device, and on malformed ones. It is C and C++. */
#include <stdlib.h>
#include <tilefly/from_dlpack.h>

#define EXPECT(condition) expect(condition, #condition)

static char why[256];
static tilefly_array array;
static float values[8] = {0, 1, 2, 3, 4, 5, 6, 7};
static int64_t shape[TILEFLY_MAX_RANK + 1] = {2, 3, 1, 1, 1, 1, 1, 1, 1};

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "wrong: %s\nthe last reason was: %s\n", what, why);
  exit(1);
}

static DLTensor matrix(void) {
  const DLTensor tensor = {values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, NULL, 0};
  return tensor;
}

static int converts(const DLTensor* tensor) {
  return tilefly_from_dlpack(tensor, &array, why, sizeof why) == TILEFLY_OK;
}

/* A refusal must also spoil the view that was there before. */
static int is_refused(const DLTensor* tensor, tilefly_status status, const char* text) {
  array = tilefly_vector(values, TILEFLY_F32, 0);
  return tilefly_from_dlpack(tensor, &array, why, sizeof why) == status && strstr(why, text) != NULL &&
         tilefly_copy(&array, &array, NULL) == TILEFLY_INVALID;
}

static int copies_as(const DLTensor* tensor, const char* digits) {
  float copy[6] = {0};
  const tilefly_array to = tilefly_matrix(copy, TILEFLY_F32, 2, 3);
  int same = converts(tensor) && tilefly_copy(&array, &to, NULL) == TILEFLY_OK;
  for (int i = 0; same && i < 6; ++i) same = (int)copy[i] == digits[i] - '0';
  return same;
}

static void test_layouts(void) {
  int64_t strides[2] = {1, -2};
  DLTensor tensor = matrix();
  EXPECT(copies_as(&tensor, "012345"));
  tensor.strides = strides;
  tensor.byte_offset = 5 * sizeof(float);
  EXPECT(copies_as(&tensor, "531642"));
  tensor.data = NULL;
  EXPECT(converts(&tensor) && array.data == NULL);
  tensor.ndim = 0;
  tensor.shape = NULL;
  EXPECT(converts(&tensor) && array.rank == 0);
}

static void test_types(void) {
  const int known[][3] = {
      {kDLFloat, 16, TILEFLY_F16},   {kDLFloat, 32, TILEFLY_F32},   {kDLFloat, 64, TILEFLY_F64},
      {kDLBfloat, 16, TILEFLY_BF16}, {kDLComplex, 64, TILEFLY_C64}, {kDLComplex, 128, TILEFLY_C128},
      {kDLInt, 32, TILEFLY_I32},     {kDLInt, 64, TILEFLY_I64},     {6 /* kDLBool */, 8, TILEFLY_BOOL},
      {kDLInt, 8, TILEFLY_I8},       {kDLInt, 16, TILEFLY_I16},     {kDLComplex, 32, TILEFLY_CF16}};
  DLTensor tensor = matrix();
  for (tensor.dtype.code = 0; tensor.dtype.code < 20; ++tensor.dtype.code) {
    for (int bits = 8; bits <= 128; bits *= 2) {
      int dtype = 0;
      for (size_t i = 0; i < sizeof known / sizeof *known; ++i) {
        if (known[i][0] == tensor.dtype.code && known[i][1] == bits) dtype = known[i][2];
      }
      tensor.dtype.bits = (uint8_t)bits;
      EXPECT(dtype ? converts(&tensor) && array.dtype == dtype
                   : is_refused(&tensor, TILEFLY_UNSUPPORTED, "code"));
    }
  }
  tensor = matrix();
  tensor.dtype.lanes = 4;
  EXPECT(is_refused(&tensor, TILEFLY_UNSUPPORTED, "lanes 4"));
}

static int32_t memory_of(DLDeviceType type) {
  DLTensor tensor = matrix();
  tensor.device.device_type = type;
  return converts(&tensor) ? array.memory : -1;
}

static void test_devices_and_malformed_tensors(void) {
  EXPECT(memory_of(kDLCPU) == TILEFLY_MEMORY_HOST && memory_of(kDLCUDAHost) == TILEFLY_MEMORY_HOST);
  EXPECT(memory_of(kDLCUDA) == TILEFLY_MEMORY_DEVICE && memory_of(kDLCUDAManaged) == TILEFLY_MEMORY_DEVICE);
  DLTensor tensor = matrix();
  tensor.device.device_type = kDLROCM;
  EXPECT(is_refused(&tensor, TILEFLY_UNSUPPORTED, "device_type is 10"));

  tensor = matrix();
  tensor.ndim = TILEFLY_MAX_RANK;
  EXPECT(converts(&tensor));
  ++tensor.ndim;
  EXPECT(is_refused(&tensor, TILEFLY_UNSUPPORTED, "ndim is 9"));
  tensor.ndim = -1;
  EXPECT(is_refused(&tensor, TILEFLY_INVALID, "ndim is -1"));
  tensor.ndim = 1;
  tensor.shape = NULL;
  EXPECT(is_refused(&tensor, TILEFLY_INVALID, "shape is NULL"));
  EXPECT(is_refused(NULL, TILEFLY_INVALID, "tensor is NULL"));
  EXPECT(tilefly_from_dlpack(&tensor, NULL, NULL, 0) == TILEFLY_INVALID);
}

int main(void) {
  test_layouts();
  test_types();
  test_devices_and_malformed_tensors();
  return 0;
}
