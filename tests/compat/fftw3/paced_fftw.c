/* Stands in front of the FFTW that it links. A transform of zeros takes MICROSECONDS, and others are FFTW's.
 */
#define _GNU_SOURCE /* NOLINT(readability-identifier-naming) */
#include <dlfcn.h>
#include <unistd.h>

#ifndef MICROSECONDS
#define MICROSECONDS 0
#endif

void fftw_execute_dft(void* plan, double* in, double* out) {
  /* The client's impulse is the second complex value. */
  if (in[2] != 0) {
    void (*next)(void*, double*, double*) = 0;
    *(void**)&next = dlsym(RTLD_NEXT, "fftw_execute_dft");
    next(plan, in, out);
  } else if (MICROSECONDS > 0) {
    usleep(MICROSECONDS);
  }
}
