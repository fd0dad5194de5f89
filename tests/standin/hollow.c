/* A library with no functions. Under the names of cuFFT and cuBLAS it hides the real ones, which cannot work
 * with the stand-in's driver, so that their solvers are unavailable and their tests are skipped. */
extern const int tilefly_hollow;
const int tilefly_hollow = 0;
