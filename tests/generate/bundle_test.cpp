// The format of bundles.
#include <gtest/gtest.h>

#include <random>

#include "api/generated/bundle.hpp"
#include "base/files.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

using api::Bundle;
using api::read_bundle;
using namespace std::string_literals;

Bundle example() {
  const Bundle::Code code{.script = {{.problem = "fft c64 8", .solver = "pass", .variant = "8 | 32 threads"},
                                     {.problem = "copy f32 2", .solver = "copy", .variant = ""}},
                          .cubins = {{"one", "\0\n\xff kernel 3\n"s}, {"two", ""}}};
  return {.problem = "fft c64 8", .code = {{80, code}, {90, {}}, {120, code}}};
}

std::string sealed(const std::string& records) {
  return "tilefly-bundle 1 " + checksum(records) + "\n" + records;
}

std::optional<Status> status_of_reading(const std::string& bytes) {
  return status_of([&] { read_bundle(bytes); });
}

TEST(Bundle, IsReadAsItWasWritten) {
  const std::string bytes = api::write_bundle(example());
  EXPECT_EQ(read_bundle(bytes), example());
  EXPECT_EQ(bytes.find('\n') + 1, api::bundle_heading_bytes);
}

TEST(Bundle, AnyDamageIsRefused) {
  const std::string bytes = api::write_bundle(example());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_EQ(status_of_reading(bytes.substr(0, at)), Status::invalid) << at;
    std::string changed = bytes;
    changed[at] ^= 4;
    EXPECT_NE(status_of_reading(changed), std::nullopt) << at;
  }
  EXPECT_EQ(status_of_reading(bytes + "\n"), Status::invalid);
}

TEST(Bundle, LaterFormatIsUnsupported) {
  EXPECT_EQ(status_of_reading("tilefly-bundle 2 anything"), Status::unsupported);
}

TEST(Bundle, RecordsOfUnknownKindsArePassedOver) {
  EXPECT_EQ(read_bundle(sealed("problem 9\nfft c64 8\nnovelty 3\na\nb\n")), Bundle{.problem = "fft c64 8"});
}

TEST(Bundle, WrongRecordsUnderARightChecksumAreRefused) {
  for (const char* records :
       {"", "architecture 2\n90\n", "problem 10\nfft c64 8\n", "problem -1\n\n",
        "problem 18446744073709551615\n\n", "problem 0\n\nstep 4\na\nb\n\n",
        "problem 0\n\narchitecture 1\nx\n", "problem 0\n\narchitecture 2\n90\nstep 1\na\n"}) {
    EXPECT_EQ(status_of_reading(sealed(records)), Status::invalid) << records;
  }
}

TEST(Bundle, RandomRecordsAreRefusedOrReadStably) {
  const std::string records = api::write_bundle(example()).substr(api::bundle_heading_bytes);
  constexpr std::string_view letters = "\n 0129-";
  std::mt19937 random(1);
  int accepted = 0;
  for (int draw = 0; draw < 2000; ++draw) {
    std::string changed = records;
    changed[random() % changed.size()] = letters[random() % letters.size()];
    if (const std::optional<Status> status = status_of_reading(sealed(changed))) {
      EXPECT_EQ(status, Status::invalid);
      continue;
    }
    const Bundle bundle = read_bundle(sealed(changed));
    EXPECT_EQ(read_bundle(api::write_bundle(bundle)), bundle);
    ++accepted;
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace tilefly::test
