/* Array expressions for Tilefly: a typed graph that is built at run time, and planned like any operation.
 * expressions.hpp writes these calls as formulas. This header is C99.
 *
 * A graph is for one thread at a time. A call that fails leaves it as it was. */
#ifndef TILEFLY_GRAPH_H
#define TILEFLY_GRAPH_H

/* NOLINTBEGIN(modernize-*, cppcoreguidelines-*, readability-identifier-naming, performance-enum-size) */
#include <tilefly/tilefly.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct tilefly_graph tilefly_graph;

/* An array with a dtype and a shape, within one graph. A call that fails gives 0, which is no node. */
typedef int32_t tilefly_node;

/* Elementwise operations. They take no parameters, broadcast their operands, and mean what NumPy's do.
 *
 * Operands have one dtype, except that BOOL goes with any other, I32 with I64, and a real type with the
 * complex type of its precision. Any other mixture needs TILEFLY_OP_CAST. Integers wrap round. */
enum {
  /* Of any number. The last four are real for a complex operand. */
  TILEFLY_OP_NEGATIVE = 1,
  TILEFLY_OP_CONJUGATE = 2,
  TILEFLY_OP_ABSOLUTE = 3,
  TILEFLY_OP_NORM = 4, /* |x|^2, as std::norm. */
  TILEFLY_OP_REAL = 5,
  TILEFLY_OP_IMAGINARY = 6,

  /* Of a real or complex value. The angle is real, and the last two give BOOL. */
  TILEFLY_OP_SQRT = 10,
  TILEFLY_OP_EXP = 11,
  TILEFLY_OP_LOG = 12,
  TILEFLY_OP_SIN = 13,
  TILEFLY_OP_COS = 14,
  TILEFLY_OP_ANGLE = 15,
  TILEFLY_OP_IS_NAN = 16,
  TILEFLY_OP_IS_FINITE = 17,

  /* Of a real value. */
  TILEFLY_OP_TAN = 20,
  TILEFLY_OP_ASIN = 21,
  TILEFLY_OP_ACOS = 22,
  TILEFLY_OP_ATAN = 23,
  TILEFLY_OP_SINH = 24,
  TILEFLY_OP_COSH = 25,
  TILEFLY_OP_TANH = 26,
  TILEFLY_OP_LOG2 = 27,
  TILEFLY_OP_LOG10 = 28,
  TILEFLY_OP_EXPM1 = 29,
  TILEFLY_OP_LOG1P = 30,
  TILEFLY_OP_ERF = 31,
  TILEFLY_OP_FLOOR = 32,
  TILEFLY_OP_CEIL = 33,
  TILEFLY_OP_ROUND = 34, /* Halves go to the even neighbour. */

  TILEFLY_OP_SIGN = 40, /* Of a real value or an integer. */
  TILEFLY_OP_NOT = 41,  /* Of BOOL, or of each bit of an integer. */

  /* Of two numbers. DIVIDE and POWER take no integers. */
  TILEFLY_OP_ADD = 50,
  TILEFLY_OP_SUBTRACT = 51,
  TILEFLY_OP_MULTIPLY = 52,
  TILEFLY_OP_DIVIDE = 53,
  TILEFLY_OP_POWER = 54,

  /* Of two real values or integers. An integer divided by 0 gives 0. A NaN wins a minimum or a maximum. */
  TILEFLY_OP_FLOOR_DIVIDE = 60,
  TILEFLY_OP_REMAINDER = 61, /* With the divisor's sign. */
  TILEFLY_OP_MINIMUM = 62,
  TILEFLY_OP_MAXIMUM = 63,

  /* Of two real values. */
  TILEFLY_OP_ATAN2 = 70,
  TILEFLY_OP_HYPOT = 71,
  TILEFLY_OP_COMPLEX = 72,

  /* These give BOOL. Complex values have no order. */
  TILEFLY_OP_EQUAL = 80,
  TILEFLY_OP_NOT_EQUAL = 81,
  TILEFLY_OP_LESS = 82,
  TILEFLY_OP_LESS_EQUAL = 83,

  /* Of two integers, and the first three of two BOOL. A shift by a negative count or by all bits leaves 0,
   * or -1 of a negative value that moves right. */
  TILEFLY_OP_AND = 90,
  TILEFLY_OP_OR = 91,
  TILEFLY_OP_XOR = 92,
  TILEFLY_OP_SHIFT_LEFT = 93,
  TILEFLY_OP_SHIFT_RIGHT = 94,

  TILEFLY_OP_SELECT = 100 /* numpy.where(condition, a, b), with a condition of BOOL. */
};

/* The other operations, each with (operands; parameters). An `axis` counts from the end if it is negative.
 * `axes` is a set, as in tilefly_fft. */
enum {
  /* (x; dtype). A real value becomes an integer by rounding toward 0, up to the integer's limits, and NaN
   * becomes 0. A complex value becomes only complex or BOOL. */
  TILEFLY_OP_CAST = 200,
  /* (; dtype, length): the vector 0, 1, ..., length - 1, of any dtype but BOOL. */
  TILEFLY_OP_INDEX = 201,

  /* (x; axis, start, stop, step), as Python's x[start:stop:step]. For an end that is left out, give
   * INT64_MIN or INT64_MAX. */
  TILEFLY_OP_SLICE = 210,
  TILEFLY_OP_BROADCAST = 211, /* (x; lengths...), as numpy.broadcast_to. */
  TILEFLY_OP_TRANSPOSE = 212, /* (x; the axis of x for each axis of the result...) */
  TILEFLY_OP_RESHAPE = 213,   /* (x; lengths...), in row-major order. One length may be -1. */
  /* (x, and for TILEFLY_EDGE_CONSTANT a fill of rank 0; edge, then an offset and a length for each axis...):
   * out[i] = x[i + offset], where `edge` says what lies beyond x's ends. Stencils, padding and rotations are
   * made of this. */
  TILEFLY_OP_SHIFT = 214,

  /* (x, indices; axis), as numpy.take. A negative index counts from the end, and one out of range gives 0. */
  TILEFLY_OP_GATHER = 220,
  /* (x, indices, values; axis, combine): x, with each value combined into the element that GATHER would read
   * for it, as numpy.add.at. The values broadcast to GATHER's shape. One whose index is out of range is
   * dropped. `combine` is SUM, MINIMUM, MAXIMUM or LAST. */
  TILEFLY_OP_SCATTER = 221,

  /* (x; axes, combine). The result lacks those axes. `combine` is any but LAST. */
  TILEFLY_OP_REDUCE = 230,
  /* (x, offsets; axis, combine): entry s combines the indices from offsets[s] to before offsets[s + 1]. The
   * offsets are a vector of integers, which are clamped to the axis. Here and in scans, `combine` is SUM,
   * PRODUCT, MINIMUM or MAXIMUM, and no values at all give 0, 1, or the type's highest or lowest value. */
  TILEFLY_OP_REDUCE_SEGMENTS = 231,
  TILEFLY_OP_INCLUSIVE_SCAN = 232, /* (x; axis, combine) */
  TILEFLY_OP_EXCLUSIVE_SCAN = 233, /* (x; axis, combine) */

  TILEFLY_OP_FFT = 240,       /* (x; axes, norm). A real x is taken as complex. */
  TILEFLY_OP_IFFT = 241,      /* (x; axes, norm) */
  TILEFLY_OP_RFFT = 242,      /* (x; axes, norm). The highest of the axes is halved. */
  TILEFLY_OP_IRFFT = 243,     /* (x; axes, norm, the real length of the halved axis) */
  TILEFLY_OP_R2R = 244,       /* (x; norm, a TILEFLY_KIND_* for each axis...) */
  TILEFLY_OP_IR2R = 245,      /* The same. */
  TILEFLY_OP_CONVOLVE = 246,  /* (signal, filter; axes, mode) */
  TILEFLY_OP_CORRELATE = 247, /* The same. */
  TILEFLY_OP_MATMUL = 248     /* (a, b;) */
};

/* How values are combined. As in NumPy, a sum or product of BOOL is I64, and so is one of I32 except in a
 * scatter. Any other keeps its dtype. The order of terms is the plan's own. Complex values have only SUM,
 * PRODUCT and LAST. */
enum {
  TILEFLY_COMBINE_SUM = 0,
  TILEFLY_COMBINE_PRODUCT = 1,
  TILEFLY_COMBINE_MINIMUM = 2,
  TILEFLY_COMBINE_MAXIMUM = 3,
  /* The first place of the extreme, or of a NaN, as I64. Several axes count as one, in row-major order. */
  TILEFLY_COMBINE_ARGMIN = 4,
  TILEFLY_COMBINE_ARGMAX = 5,
  TILEFLY_COMBINE_LAST = 6 /* The last value, in row-major order, replaces the element. */
};

/* What lies beyond the ends of a b c d. The names on the right are numpy.pad's. */
enum {
  TILEFLY_EDGE_CLAMP = 0,   /* a a | a b c d | d d   edge */
  TILEFLY_EDGE_WRAP = 1,    /* c d | a b c d | a b   wrap */
  TILEFLY_EDGE_MIRROR = 2,  /* c b | a b c d | c b   reflect */
  TILEFLY_EDGE_CONSTANT = 3 /* f f | a b c d | f f   constant */
};

/* On failure *graph is NULL. */
tilefly_status tilefly_graph_create(tilefly_graph** graph);

/* The graph may be NULL. Its plans outlive it. */
void tilefly_graph_destroy(tilefly_graph* graph);

/* The next of a run's inputs, with the layout of `array`, whose data is not read, and may be NULL as in a
 * planning call. An input of rank 0 may be on the host wherever the others are: each run then reads it before
 * it returns. `name` is for messages and pictures, and may be NULL. */
tilefly_status tilefly_graph_input(tilefly_graph* graph, tilefly_node* node, const tilefly_array* array,
                                   const char* name);

/* A node of rank 0, with the value at `value` on the host. */
tilefly_status tilefly_graph_constant(tilefly_graph* graph, tilefly_node* node, int32_t dtype,
                                      const void* value);

/* Applies a TILEFLY_OP_*. Operands whose shapes or dtypes do not fit are TILEFLY_INVALID here. */
tilefly_status tilefly_graph_apply(tilefly_graph* graph, tilefly_node* node, int32_t operation,
                                   const tilefly_node* operands, int32_t operand_count,
                                   const int64_t* parameters, int32_t parameter_count);

/* Sets *array to a contiguous view with the node's dtype and shape, and NULL data. */
tilefly_status tilefly_graph_shape(const tilefly_graph* graph, tilefly_node node, tilefly_array* array);

/* Flags of tilefly_plan_graph. */
enum {
  /* Each run waits for its work, and is TILEFLY_OUT_OF_RANGE if an index or a segment's offset was. Its
   * outputs are as without the check. It cannot be captured in a CUDA graph. */
  TILEFLY_CHECK_INDICES = 1
};

/* Plans outputs[i] = results[i] for each i under `count`. An output has its node's dtype and shape, any
 * strides, and memory of its own. tilefly_run takes a pointer for each of the graph's inputs so far, in the
 * order in which they were made, and one for each output. It does not look at those of unused inputs. */
tilefly_status tilefly_plan_graph(tilefly_plan** plan, const tilefly_graph* graph,
                                  const tilefly_node* results, const tilefly_array* outputs, int32_t count,
                                  uint32_t flags, const tilefly_options* options);

enum { TILEFLY_PRINT_TEXT = 0, TILEFLY_PRINT_GRAPHVIZ = 1, TILEFLY_PRINT_HTML = 2 };

/* Sets *text to a picture of a planned graph, which shows the nodes that share each kernel. It is for people
 * to read, and is released with tilefly_free. On failure *text is NULL. */
tilefly_status tilefly_print_graph(const tilefly_plan* plan, int32_t form, char** text);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, cppcoreguidelines-*, readability-identifier-naming, performance-enum-size) */

#endif
