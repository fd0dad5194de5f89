#include "compat/blas/trial.hpp"

#include <array>
#include <functional>
#include <limits>
#include <random>
#include <string_view>
#include <utility>

namespace tilefly::test {
namespace {

using Number = std::complex<double>;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr Number unreadable{nan, nan};
/// Not NaN, which would hide an addition.
constexpr Number unwritable{777, 555};
constexpr int padding = 3;

/// A matrix as mathematics has it.
struct Dense {
  Dense(int row_count, int column_count, const std::function<Number(int, int)>& element)
      : rows(row_count), columns(column_count) {
    values.reserve(static_cast<std::size_t>(rows) * columns);
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) values.push_back(element(row, column));
    }
  }

  Number operator()(int row, int column) const { return values[row * columns + column]; }

  int rows;
  int columns;
  std::vector<Number> values;
};

Dense operator*(const Dense& left, const Dense& right) {
  return {left.rows, right.columns, [&](int row, int column) {
            Number sum = 0;
            for (int inner = 0; inner < left.columns; ++inner) sum += left(row, inner) * right(inner, column);
            return sum;
          }};
}

Dense operator*(Number factor, const Dense& matrix) {
  return {matrix.rows, matrix.columns, [&](int row, int column) { return factor * matrix(row, column); }};
}

Dense operator+(const Dense& left, const Dense& right) {
  return {left.rows, left.columns,
          [&](int row, int column) { return left(row, column) + right(row, column); }};
}

/// Each operation is its own inverse, so this also gives what must be stored to get `matrix`.
Dense applied(char operation, const Dense& matrix) {
  if (operation == 'N') return matrix;
  return {matrix.columns, matrix.rows,
          [&](int i, int j) { return operation == 'C' ? std::conj(matrix(j, i)) : matrix(j, i); }};
}

/// What a routine is given, and what it must leave in c.
struct Example {
  Dense a;
  Dense b;
  Dense c;
  Dense result;
};

class Examples {
 public:
  explicit Examples(const BlasCall& call) : call_(call) {
    const bool is_herk = call.family() == "herk";
    if (!call.is_complex() || is_herk) call_.alpha.imag(0);
    if (!call.is_complex() || is_herk || call.family() == "her2k") call_.beta.imag(0);
  }

  Example make() {
    Example example = call_.is_triangular()      ? triangular()
                      : call_.is_rank_update()   ? rank_update()
                      : call_.family() == "gemm" ? product()
                                                 : symmetric_product();
    if (call_.alpha == 0.0) {
      example.a = unreadable * example.a;
      example.b = unreadable * example.b;
    }
    return example;
  }

 private:
  Number random() {
    const auto part = [&] { return static_cast<double>(engine_() % 7) - 3; };
    return {part(), call_.is_complex() ? part() : 0};
  }

  Dense random(int rows, int columns) {
    return {rows, columns, [&](int /*row*/, int /*column*/) { return random(); }};
  }

  [[nodiscard]] bool is_stored(int row, int column) const {
    return call_.triangle == 'U' ? row <= column : row >= column;
  }
  [[nodiscard]] int order() const { return call_.side == 'L' ? call_.m : call_.n; }
  [[nodiscard]] char mirror() const { return call_.is_hermitian() ? 'C' : 'T'; }

  [[nodiscard]] Dense on_side(const Dense& a, const Dense& b) const {
    return call_.side == 'L' ? a * b : b * a;
  }
  [[nodiscard]] Dense as_passed(const Dense& c) const { return call_.beta == 0.0 ? unreadable * c : c; }

  Dense random_symmetric(int size) {
    const Dense half = random(size, size);
    return half + applied(mirror(), half);
  }

  /// With `elsewhere` in the other triangle, and `imaginary` for what a Hermitian diagonal lacks.
  [[nodiscard]] Dense one_triangle(const Dense& full, Number elsewhere, double imaginary) const {
    return {full.rows, full.columns, [&](int row, int column) {
              if (row == column && call_.is_hermitian()) return Number(full(row, row).real(), imaginary);
              return is_stored(row, column) ? full(row, column) : elsewhere;
            }};
  }

  Example product() {
    const Dense a = random(call_.m, call_.k);
    const Dense b = random(call_.k, call_.n);
    const Dense c = random(call_.m, call_.n);
    return {applied(call_.operation, a), applied(call_.b_operation, b), as_passed(c),
            call_.alpha * (a * b) + call_.beta * c};
  }

  Example symmetric_product() {
    const Dense a = random_symmetric(order());
    const Dense b = random(call_.m, call_.n);
    const Dense c = random(call_.m, call_.n);
    return {one_triangle(a, unreadable, nan), b, as_passed(c), call_.alpha * on_side(a, b) + call_.beta * c};
  }

  Example rank_update() {
    const bool has_b = call_.family().ends_with("2k");
    const Dense a = random(call_.n, call_.k);
    const Dense b = has_b ? random(call_.n, call_.k) : a;
    const Dense c = random_symmetric(call_.n);
    const Dense term = call_.alpha * (a * applied(mirror(), b));
    const Dense result = (has_b ? term + applied(mirror(), term) : term) + call_.beta * c;
    const Dense passed = one_triangle(as_passed(c), unwritable, nan);
    const bool does_nothing = (call_.alpha == 0.0 || call_.k == 0) && call_.beta == 1.0;
    return {applied(call_.operation, a), applied(call_.operation, b), passed,
            does_nothing ? passed : one_triangle(result, unwritable, 0)};
  }

  /// trsm is given the product of a known solution, and a diagonal by which division is exact.
  Example triangular() {
    constexpr std::array<Number, 5> divisors{{{2, 0}, {-1, 0}, {0.5, 0}, {0, -2}, {1, 1}}};
    const bool is_unit = call_.diagonal == 'U';
    const Dense a(order(), order(), [&](int row, int column) {
      if (row == column) return is_unit ? 1 : divisors[engine_() % (call_.is_complex() ? 5 : 3)];
      return is_stored(row, column) ? random() : 0;
    });
    const Dense passed(order(), order(), [&](int row, int column) {
      return is_stored(row, column) && (row != column || !is_unit) ? a(row, column) : unreadable;
    });
    Dense before = random(call_.m, call_.n);
    Dense after = on_side(applied(call_.operation, a), before);
    if (call_.family() == "trsm") std::swap(before, after);
    return {passed, random(0, 0), call_.alpha == 0.0 ? unreadable * before : before, call_.alpha * after};
  }

  BlasCall call_;
  std::mt19937 engine_{1};
};

/// A matrix in memory, with `filler` between its columns or rows and after the last.
template <class Real>
struct Stored {
  Stored(const BlasCall& call, const Dense& matrix, Number filler) {
    const Dense lines = applied(call.interface == Interface::row_major ? 'N' : 'T', matrix);
    leading = lines.columns + padding;
    for (int line = 0; line <= lines.rows; ++line) {
      for (int place = 0; place < leading; ++place) {
        const Number value = line < lines.rows && place < lines.columns ? lines(line, place) : filler;
        parts.push_back(static_cast<Real>(value.real()));
        if (call.is_complex()) parts.push_back(static_cast<Real>(value.imag()));
      }
    }
  }

  int leading;
  std::vector<Real> parts;
};

testing::Message describe(const BlasCall& call) {
  return testing::Message() << call.routine << " by interface " << static_cast<int>(call.interface)
                            << ", side " << call.side << ", triangle " << call.triangle << ", operations "
                            << call.operation << call.b_operation << ", diagonal " << call.diagonal << ", m "
                            << call.m << ", n " << call.n << ", k " << call.k << ", alpha " << call.alpha
                            << ", beta " << call.beta;
}

template <class Real>
testing::AssertionResult run(const BlasCall& call, const Example& example) {
  const Stored<Real> a(call, example.a, unreadable);
  const Stored<Real> b(call, example.b, unreadable);
  Stored<Real> c(call, example.c, unwritable);
  invoke(call, {a.parts.data(), a.leading, b.parts.data(), b.leading, c.parts.data(), c.leading});

  const Stored<Real> result(call, example.result, unwritable);
  for (std::size_t index = 0; index < c.parts.size(); ++index) {
    const Real got = c.parts[index];
    const Real expected = result.parts[index];
    if (got == expected || (std::isnan(got) && std::isnan(expected))) continue;
    return testing::AssertionFailure()
           << describe(call) << ": number " << index << " of the output is " << got << ", not " << expected;
  }
  return testing::AssertionSuccess();
}

}  // namespace

std::vector<BlasCall> with_all_flags(const BlasCall& call) {
  std::vector<BlasCall> calls{call};
  const auto vary = [&](char BlasCall::* flag, std::string_view letters) {
    for (BlasCall varied : std::exchange(calls, {})) {
      for (const char letter : letters) {
        varied.*flag = letter;
        calls.push_back(varied);
      }
    }
  };
  if (call.family() == "gemm") {
    vary(&BlasCall::operation, "NTC");
    vary(&BlasCall::b_operation, "NTC");
    return calls;
  }
  vary(&BlasCall::triangle, "UL");
  if (call.is_rank_update()) {
    vary(&BlasCall::operation, call.is_hermitian() ? "NC" : call.is_complex() ? "NT" : "NTC");
    return calls;
  }
  vary(&BlasCall::side, "LR");
  if (call.is_triangular()) {
    vary(&BlasCall::operation, "NTC");
    vary(&BlasCall::diagonal, "NU");
  }
  return calls;
}

BlasCall with_sizes(BlasCall call, int order, int other) {
  call.m = call.n = call.k = other;
  (call.is_rank_update() || call.side == 'R' ? call.n : call.m) = order;
  if (call.family() == "gemm" && other > 0) call.k += 2;
  return call;
}

testing::AssertionResult is_exact(const BlasCall& call) {
  const Example example = Examples(call).make();
  const bool is_single = call.routine[0] == 's' || call.routine[0] == 'c';
  return is_single ? run<float>(call, example) : run<double>(call, example);
}

}  // namespace tilefly::test
