#include "graph/source/words.hpp"

#include <bit>
#include <cstring>

#include "base/checked.hpp"

namespace tilefly::graph {

std::size_t Words::place_of(const Word& word) {
  for (const Entry& entry : entries_) {
    if (entry.word.source == word.source && entry.word.number == word.number) return entry.place;
  }
  const bool is_value = word.source == Word::Source::host_scalar || word.source == Word::Source::constant;
  entries_.push_back({.word = word, .place = count_});
  count_ += is_value ? divide_up(size_of(word.type), sizeof(kernels::Uint64)) : 1;
  if (count_ > kernels::binding_words) fail(Status::internal, "a kernel's functions need too many words");
  return entries_.back().place;
}

std::vector<FusedFunction::BoundArray> Words::arrays() const {
  std::vector<FusedFunction::BoundArray> arrays;
  arrays.reserve(extents_.size());
  for (const auto& [word, extent] : extents_) arrays.push_back({word, extent});
  return arrays;
}

void Words::bind(const Run& run, kernels::Bindings& bindings) const {
  for (const auto& [word, place] : entries_) {
    kernels::Uint64& to = bindings.words[place];
    switch (word.source) {
      case Word::Source::array: to = std::bit_cast<std::uintptr_t>(run.arrays[word.number]); break;
      case Word::Source::host_scalar: std::memcpy(&to, run.arrays[word.number], size_of(word.type)); break;
      case Word::Source::constant: std::memcpy(&to, word.constant.bytes.data(), size_of(word.type)); break;
    }
  }
}

}  // namespace tilefly::graph
