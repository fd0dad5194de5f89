#include "mpi/schedule.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace tilefly::mpi {
namespace {

/// As tilefly_malloc's, so that every buffer suits the widest loads.
constexpr std::int64_t buffer_alignment = 256;

bool are_alike(const View& left, const View& right) {
  return left.place.buffer == right.place.buffer && left.form == right.form;
}

/// How many copies from `first` on are alike and evenly spaced.
std::size_t even_run(const std::vector<Transform>& copies, std::size_t first) {
  const auto step_before = [&](std::size_t index) {
    return std::pair(copies[index].from.place.offset - copies[index - 1].from.place.offset,
                     copies[index].to.place.offset - copies[index - 1].to.place.offset);
  };
  std::size_t end = first + 1;
  while (end < copies.size() && are_alike(copies[end].from, copies[first].from) &&
         are_alike(copies[end].to, copies[first].to) && step_before(end) == step_before(first + 1)) {
    ++end;
  }
  return end - first;
}

void repeat(View& view, const View& next, std::size_t count) {
  const std::int64_t stride = (next.place.offset - view.place.offset) / in_bytes(1, view.form.type);
  view.form.sides.insert(view.form.sides.begin(),
                         {.length = static_cast<std::int64_t>(count), .stride = stride});
}

template <class Value>
std::size_t bytes_on_heap(const std::vector<Value>& list) {
  constexpr std::size_t allocators_header = 16;
  return list.capacity() * sizeof(Value) + allocators_header;
}

}  // namespace

std::int64_t Form::bytes() const {
  std::int64_t count = 1;
  for (const Side& side : sides) count *= side.length;
  return in_bytes(count, type);
}

Traffic Schedule::received() const {
  Traffic traffic;
  const auto count = [&](std::int64_t bytes) {
    traffic.bytes += bytes;
    ++traffic.messages;
  };
  for (const Step& step : steps) {
    if (const auto* call = std::get_if<AllToAll>(&step)) {
      for (const Message& message : call->received.messages) count(message.bytes);
    }
    if (const auto* call = std::get_if<Broadcast>(&step); call != nullptr && !call->is_root)
      count(call->bytes);
  }
  return traffic;
}

std::int64_t Schedule::farthest_byte() const {
  std::int64_t farthest = 0;
  for (const Step& step : steps) {
    const auto* call = std::get_if<AllToAll>(&step);
    if (call == nullptr) continue;
    for (const Mail* mail : {&call->sent, &call->received}) {
      for (const Message& message : mail->messages)
        farthest = std::max(farthest, message.offset + message.bytes);
    }
  }
  return farthest;
}

std::size_t Schedule::own_bytes() const {
  std::size_t bytes = bytes_on_heap(steps) + bytes_on_heap(buffers);
  const auto of_view = [](const View& view) { return bytes_on_heap(view.form.sides); };
  for (const Step& step : steps) {
    if (const auto* transform = std::get_if<Transform>(&step))
      bytes += of_view(transform->from) + of_view(transform->to);
    if (const auto* product = std::get_if<Product>(&step))
      bytes += of_view(product->a) + of_view(product->b) + of_view(product->c);
    if (const auto* call = std::get_if<AllToAll>(&step))
      bytes += bytes_on_heap(call->sent.messages) + bytes_on_heap(call->received.messages);
  }
  return bytes;
}

Place ScheduleBuilder::buffer(std::int64_t bytes) {
  schedule_.buffers.push_back({.bytes = round_up(bytes, buffer_alignment)});
  lives_.emplace_back();
  return {.buffer = static_cast<int>(lives_.size()) - 1};
}

Place ScheduleBuilder::pinned_buffer(std::int64_t bytes) {
  const Place place = buffer(bytes);
  schedule_.buffers.back().is_pinned = true;
  return place;
}

void ScheduleBuilder::use(int buffer) {
  Life& life = lives_[static_cast<std::size_t>(buffer)];
  life = {.first = std::min(life.first, schedule_.steps.size()), .last = schedule_.steps.size()};
}

void ScheduleBuilder::add(const Transform& transform) {
  if (transform.to.form.bytes() == 0) return;
  use(transform.from.place.buffer);
  use(transform.to.place.buffer);
  schedule_.steps.emplace_back(transform);
}

void ScheduleBuilder::add(const Product& product) {
  if (product.c.form.bytes() == 0) return;
  use(product.a.place.buffer);
  use(product.b.place.buffer);
  schedule_.steps.emplace_back(product);
}

void ScheduleBuilder::add(const Transfer& transfer) {
  use(transfer.from.buffer);
  use(transfer.to.buffer);
  auto* const last = schedule_.steps.empty() ? nullptr : std::get_if<Transfer>(&schedule_.steps.back());
  if (last != nullptr && last->from.after(last->bytes) == transfer.from &&
      last->to.after(last->bytes) == transfer.to) {
    last->bytes += transfer.bytes;
  } else {
    schedule_.steps.emplace_back(transfer);
  }
}

void ScheduleBuilder::add_copies(const std::vector<Transform>& copies) {
  for (std::size_t first = 0; first < copies.size();) {
    const std::size_t count = even_run(copies, first);
    Transform merged = copies[first];
    if (count > 1) {
      repeat(merged.from, copies[first + 1].from, count);
      repeat(merged.to, copies[first + 1].to, count);
    }
    add(merged);
    first += count;
  }
}

int ScheduleBuilder::take_request(std::vector<int> buffers) {
  if (free_requests_.empty()) {
    free_requests_.push_back(schedule_.requests++);
    held_by_request_.emplace_back();
  }
  const int request = free_requests_.back();
  free_requests_.pop_back();
  for (const int buffer : buffers) use(buffer);
  held_by_request_[static_cast<std::size_t>(request)] = std::move(buffers);
  return request;
}

int ScheduleBuilder::start(AllToAll call) {
  const int request = call.request = take_request({call.sent.place.buffer, call.received.place.buffer});
  schedule_.steps.emplace_back(std::move(call));
  return request;
}

int ScheduleBuilder::start(Broadcast call) {
  call.request = take_request({call.place.buffer});
  schedule_.steps.emplace_back(call);
  return call.request;
}

void ScheduleBuilder::wait(int request) {
  for (const int buffer : held_by_request_[static_cast<std::size_t>(request)]) use(buffer);
  free_requests_.push_back(request);
  schedule_.steps.emplace_back(Wait{request});
}

/// In order of first use, each goes in the first gap that holds it. Returns the bytes that they span.
std::int64_t ScheduleBuilder::place_buffers(bool is_pinned) {
  std::vector<Buffer>& buffers = schedule_.buffers;
  std::vector<std::pair<std::size_t, std::size_t>> births;
  for (std::size_t index = caller_buffers; index < buffers.size(); ++index) {
    if (buffers[index].is_pinned == is_pinned && lives_[index].first != SIZE_MAX)
      births.emplace_back(lives_[index].first, index);
  }
  std::ranges::sort(births);
  std::int64_t span = 0;
  std::vector<std::size_t> alive;  // By offset.
  for (const auto& birth : births) {
    std::erase_if(alive, [&](std::size_t other) { return lives_[other].last < birth.first; });
    Buffer& buffer = buffers[birth.second];
    auto next = alive.begin();
    for (; next != alive.end() && buffers[*next].offset < buffer.offset + buffer.bytes; ++next) {
      buffer.offset = buffers[*next].offset + buffers[*next].bytes;
    }
    alive.insert(next, birth.second);
    span = std::max(span, buffer.offset + buffer.bytes);
  }
  return span;
}

Schedule ScheduleBuilder::finish() && {
  schedule_.workspace_bytes = place_buffers(false);
  schedule_.pinned_bytes = place_buffers(true);
  schedule_.steps.shrink_to_fit();
  return std::move(schedule_);
}

}  // namespace tilefly::mpi
