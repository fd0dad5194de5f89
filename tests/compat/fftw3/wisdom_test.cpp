// Wisdom, whether FFTW keeps it or Tilefly does.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>

#include "base/format.hpp"
#include "compat/fftw3/trial.hpp"

namespace tilefly::fftw_test {
namespace {

using testing::HasSubstr;
using testing::Not;

template <class TypeParam>
std::string exported() {
  char* const text = FFTW(export_wisdom_to_string)();
  std::string copy = text;
  std::free(text);
  return copy;
}

/// Says that planning some problem ran out of time. Every build of FFTW takes that, whatever its algorithms.
std::string record(int hash) {
  return format("(TIMEOUT 0 #x10 #x10 #x1 #x{0:08x} #x{0:08x} #x{0:08x} #x{0:08x})", hash);
}

/// Forgets all wisdom, and gives a text that holds `records` under the library's own heading.
template <class TypeParam>
std::string start_with(const std::string& records) {
  FFTW(forget_wisdom)();
  const std::string empty = exported<TypeParam>();
  return empty.substr(0, empty.rfind(')')) + "  " + records + "\n)\n";
}

FFTW_SUITE(Wisdom);

TYPED_TEST(Wisdom, ComesBackFromAStringAndGivesAPlan) {
  const Shape shape = row_major({}, {20});
  try_shape<TypeParam>(shape, FFTW_MEASURE);
  const std::string text = exported<TypeParam>();
  FFTW(forget_wisdom)();
  EXPECT_EQ(FFTW(import_wisdom_from_string)(text.c_str()), 1);
  try_shape<TypeParam>(shape, FFTW_WISDOM_ONLY);
}

TYPED_TEST(Wisdom, AddsUpUntilItIsForgotten) {
  const std::string first = start_with<TypeParam>(record(0xa1));
  const std::string second = start_with<TypeParam>(record(0xb2));
  EXPECT_EQ(FFTW(import_wisdom_from_string)(first.c_str()), 1);
  EXPECT_EQ(FFTW(import_wisdom_from_string)(second.c_str()), 1);
  EXPECT_THAT(exported<TypeParam>(), testing::AllOf(HasSubstr(record(0xa1)), HasSubstr(record(0xb2))));
  FFTW(forget_wisdom)();
  EXPECT_THAT(exported<TypeParam>(), Not(HasSubstr("TIMEOUT")));
}

TYPED_TEST(Wisdom, GoesThroughFilesAndCallbacks) {
  const std::string text = start_with<TypeParam>(record(0xc3));
  const auto expect_import = [&](const auto& import) {
    FFTW(forget_wisdom)();
    EXPECT_EQ(import(), 1);
    EXPECT_EQ(exported<TypeParam>(), text);
  };
  const char* cursor = text.c_str();
  const auto read = [](void* data) {
    const char*& next = *static_cast<const char**>(data);
    return *next == 0 ? EOF : int{*next++};
  };
  expect_import([&] { return FFTW(import_wisdom)(read, &cursor); });
  std::string written;
  FFTW(export_wisdom)([](char character, void* data) { *static_cast<std::string*>(data) += character; },
                      &written);
  EXPECT_EQ(written, text);

  const std::string path = format("wisdom-test.{}", getpid());
  EXPECT_EQ(FFTW(export_wisdom_to_filename)(path.c_str()), 1);
  expect_import([&] { return FFTW(import_wisdom_from_filename)(path.c_str()); });
  std::FILE* const file = std::fopen(path.c_str(), "w+");
  ASSERT_NE(file, nullptr);
  FFTW(export_wisdom_to_file)(file);
  ASSERT_EQ(std::fseek(file, 0, SEEK_SET), 0);
  expect_import([&] { return FFTW(import_wisdom_from_file)(file); });
  EXPECT_EQ(std::fclose(file), 0);

  EXPECT_EQ(std::remove(path.c_str()), 0);
  EXPECT_EQ(FFTW(import_wisdom_from_filename)(path.c_str()), 0);
  EXPECT_EQ(FFTW(export_wisdom_to_filename)((path + "/no-folder").c_str()), 0);
}

TYPED_TEST(Wisdom, IsRefusedIfCutShortOrOfTheOtherPrecision) {
  using Other = std::conditional_t<std::is_same_v<TypeParam, double>, float, double>;
  EXPECT_EQ(FFTW(import_wisdom_from_string)(start_with<Other>(record(1)).c_str()), 0);
  const std::string text = start_with<TypeParam>(record(1) + record(2));
  for (std::size_t length = 0; length < text.rfind(')'); ++length) {
    EXPECT_EQ(FFTW(import_wisdom_from_string)(text.substr(0, length).c_str()), 0) << length;
  }
  EXPECT_THAT(exported<TypeParam>(), Not(HasSubstr("TIMEOUT")));
}

FFTW_SUITE(BeyondWisdom);

// FFTW aborts on the first of these.
TYPED_TEST(BeyondWisdom, IsRefusedIfARecordIsDamaged) {
  for (const std::string& damaged : std::vector<std::string>{
           "(TIMEOUT 0 #xfff10bdd #x10 #x1 #x1 #x2 #x3 #x4)", "(TIMEOUT 0 #x10 #x10 #x200 #x1 #x2 #x3 #x4)",
           "(TIMEOUT 0 #x10 #x10 #x1 #x1 #x2 #x3)", "(TIMEOUT 0 #x10 #x10 #x1 #x1 #x2 #x3 #x4 #x5)",
           "(TIMEOUT 0 #x10 #x10 #x1 #x1 #x2 #x3 #xg)", "(TIMEOUT\xff 0 #x10 #x10 #x1 #x1 #x2 #x3 #x4)",
           "(())", "stray", "(" + std::string(5000, 'a') + " 0 #x10 #x10 #x1 #x1 #x2 #x3 #x4)"}) {
    EXPECT_EQ(FFTW(import_wisdom_from_string)(start_with<TypeParam>(record(1) + damaged).c_str()), 0)
        << damaged;
    EXPECT_THAT(exported<TypeParam>(), Not(HasSubstr("TIMEOUT")));
  }
}

}  // namespace
}  // namespace tilefly::fftw_test
