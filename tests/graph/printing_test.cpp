// The three pictures of a plan.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "api/arrays.hpp"
#include "graph/front_fixture.hpp"

namespace formulas {
namespace {

using tilefly::Picture;
using Printing = Formulas;

const std::string hostile_name = "\"];}\n<script>&amp;\\N\x1b\xff*/";

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The text after each `separator`, up to the next.
std::vector<std::string> sections_of(const std::string& text, const std::string& separator) {
  std::vector<std::string> sections;
  for (std::size_t at = text.find(separator); at != std::string::npos;) {
    const std::size_t next = text.find(separator, at + 1);
    sections.push_back(text.substr(at, next - at));
    at = next;
  }
  return sections;
}

TEST_F(Printing, TextHasEachNodeThatIsNeeded) {
  const Expression x = named("x", {2, 3});
  (void)exp(x);
  const std::string text = plan_of(max(-x, 1)).print();
  EXPECT_EQ(occurrences(text, "%1 = input 0 \"x\" : f32[2x3]\n"), 1) << text;
  EXPECT_EQ(occurrences(text, "%3 = negative(%1) : f32[2x3]\n"), 1) << text;
  EXPECT_EQ(occurrences(text, "%4 = reduce(%3) maximum axes=1 : f32[2] -> outputs[0]\n"), 1) << text;
  EXPECT_EQ(occurrences(text, "exp"), 0) << text;
}

TEST_F(Printing, EachOutputIsNamedOnce) {
  const Expression x = -named("x", {2});
  const std::vector<tilefly::Assignment> copies(3, {x, tilefly::View<float>(nullptr, {2}).in(memory)});
  const tilefly::GraphPlan plan = plan_graph(copies, tilefly::Indices::unchecked, options);
  for (const Picture picture : {Picture::text, Picture::graphviz, Picture::html})
    EXPECT_EQ(occurrences(plan.print(picture), "outputs["), copies.size()) << plan.print(picture);
}

TEST_F(Printing, EachFormShowsWhatFused) {
  SKIP_WITHOUT_GPU();
  memory = tilefly::Memory::device;
  const Expression x = named("x", {8});
  const tilefly::GraphPlan plan = plan_of(exp(x - sum(sin(x))));
  for (const auto& [picture, separator] : {std::pair{Picture::text, "\nstep "},
                                           {Picture::graphviz, "label=\"step "},
                                           {Picture::html, "<h2>step "}}) {
    const std::string text = plan.print(picture);
    const std::vector<std::string> steps = sections_of(text, separator);
    ASSERT_EQ(steps.size(), 2) << text;
    for (const auto& [operation, step] :
         {std::pair{"sin(", 0}, {"reduce(", 0}, {"subtract(", 1}, {"exp(", 1}}) {
      EXPECT_EQ(occurrences(steps[step], operation), 1) << text;
      EXPECT_EQ(occurrences(text, operation), 1) << text;
    }
  }
}

TEST_F(Printing, AHostileNameStaysText) {
  const tilefly::GraphPlan plan = plan_of(-named(hostile_name, {2}));
  const tilefly::GraphPlan plain = plan_of(-named("plain", {2}));
  EXPECT_EQ(occurrences(plan.print(), R"("\"];}\x0a<script>&amp;\\N\x1b\xff*/")"), 1) << plan.print();
  EXPECT_EQ(occurrences(plan.print(Picture::html), "&lt;script&gt;&amp;amp;"), 1);
  for (const auto& [picture, special] : {std::pair{Picture::text, "\n"},
                                         {Picture::graphviz, "\n"},
                                         {Picture::graphviz, "\""},
                                         {Picture::html, "<"},
                                         {Picture::html, "\""}}) {
    EXPECT_EQ(occurrences(plan.print(picture), special), occurrences(plain.print(picture), special));
  }
}

TEST_F(Printing, GraphvizDrawsAHostileNameAsItIsPrinted) {
  // NOLINTBEGIN(cert-env33-c, bugprone-command-processor, concurrency-mt-unsafe): fixed commands, one thread
  if (std::system("command -v dot >/dev/null") != 0) GTEST_SKIP() << "this needs Graphviz";
  const std::string path = testing::TempDir() + "tilefly-" + std::to_string(getpid()) + ".dot";
  std::ofstream(path) << plan_of(-named(hostile_name, {2})).print(Picture::graphviz);
  ASSERT_EQ(setenv("picture", path.c_str(), 1), 0);
  // The stand-in's sanitizer is not for other programs.
  EXPECT_EQ(std::system(R"(LD_PRELOAD= dot -Tsvg -O "$picture")"), 0);
  // NOLINTEND(cert-env33-c, bugprone-command-processor, concurrency-mt-unsafe)
  std::ostringstream drawing;
  drawing << std::ifstream(path + ".svg").rdbuf();
  for (const std::string& made : {path, path + ".svg"}) EXPECT_EQ(std::remove(made.c_str()), 0);
  EXPECT_EQ(occurrences(drawing.str(), R"(class="node")"), 2);
  EXPECT_EQ(occurrences(drawing.str(), R"(class="edge")"), 1);
  EXPECT_EQ(occurrences(drawing.str(), R"(\&quot;];}\x0a&lt;script&gt;&amp;amp;\\N\x1b\xff*/)"), 1)
      << drawing.str();
}

}  // namespace
}  // namespace formulas
