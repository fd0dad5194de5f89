// The C compiler and the archiver, at work in a folder of their own. CC and AR name them, with any flags.
#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "cli/harness/scratch.hpp"

namespace tilefly::cli {

class Toolchain {
 public:
  /// It has Tilefly's header, so nothing need be installed.
  Toolchain();

  void add(const std::string& name, std::string_view contents) const;

  /// The bytes of a static library of `stem`.c.
  [[nodiscard]] std::string library(const std::string& stem) const;

  /// The bytes of a program of `stem`.c, the library that was made last, and the libtilefly in use.
  [[nodiscard]] std::string program(const std::string& stem) const;

 private:
  [[nodiscard]] std::string path_of(const std::string& name) const;
  void compile(const Words& arguments) const;

  harness::ScratchFolder folder_;
};

}  // namespace tilefly::cli
