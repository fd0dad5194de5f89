// From C++: the product of a matrix and its transpose.
#include <cstdio>
#include <tilefly/tilefly.hpp>
#include <vector>

int main() try {
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  std::vector<float> gram(4);
  const auto matrix = tilefly::view(values, {2, 3});
  tilefly::matmul(matrix, matrix.transposed(), tilefly::view(gram, {2, 2}));
  std::printf("The product is %g %g; %g %g.\n", gram[0], gram[1], gram[2], gram[3]);
  return gram == std::vector<float>{14, 32, 32, 77} ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
