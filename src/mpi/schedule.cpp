#include "mpi/schedule.hpp"

#include <algorithm>
#include <utility>

#include "base/checked.hpp"

namespace tilefly::mpi {
namespace {

/// As tilefly_malloc's, so that every buffer suits the widest loads.
constexpr std::size_t buffer_alignment = 256;

bool are_alike(const View& left, const View& right) {
  return left.place.buffer == right.place.buffer && left.layout == right.layout;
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
  const std::int64_t stride = (next.place.offset - view.place.offset) / in_bytes(1, view.layout.type);
  view.layout.dimensions.insert(view.layout.dimensions.begin(),
                                {.length = static_cast<std::int64_t>(count), .stride = stride});
}

template <class Value>
std::size_t bytes_on_heap(const std::vector<Value>& list) {
  constexpr std::size_t allocators_header = 16;
  return list.capacity() * sizeof(Value) + allocators_header;
}

}  // namespace

std::int64_t ArrayLayout::bytes() const {
  return in_bytes(checked_product(dimensions, &Dimension::length), type);
}

Traffic Schedule::received() const {
  Traffic traffic;
  const auto count = [&](std::int64_t bytes) {
    traffic.bytes += bytes;
    ++traffic.messages;
  };
  for (const Command& step : steps) {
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
  for (const Command& step : steps) {
    const auto* call = std::get_if<AllToAll>(&step);
    if (call == nullptr) continue;
    for (const MessageList* list : {&call->sent, &call->received}) {
      for (const Message& message : list->messages)
        farthest = std::max(farthest, message.offset + message.bytes);
    }
  }
  return farthest;
}

std::size_t Schedule::own_bytes() const {
  std::size_t bytes = bytes_on_heap(steps) + bytes_on_heap(buffers);
  const auto of_view = [](const View& view) { return bytes_on_heap(view.layout.dimensions); };
  for (const Command& step : steps) {
    if (const auto* transform = std::get_if<Transform>(&step))
      bytes += of_view(transform->from) + of_view(transform->to);
    if (const auto* product = std::get_if<Product>(&step))
      bytes += of_view(product->a) + of_view(product->b) + of_view(product->c);
    if (const auto* call = std::get_if<AllToAll>(&step))
      bytes += bytes_on_heap(call->sent.messages) + bytes_on_heap(call->received.messages);
  }
  return bytes;
}

BufferOffset ScheduleBuilder::buffer(std::int64_t bytes) {
  schedule_.buffers.push_back({.bytes = bytes});
  lifetimes_.emplace_back();
  return {.buffer = static_cast<int>(lifetimes_.size()) - 1};
}

BufferOffset ScheduleBuilder::pinned_buffer(std::int64_t bytes) {
  const BufferOffset place = buffer(bytes);
  schedule_.buffers.back().is_pinned = true;
  return place;
}

void ScheduleBuilder::use(int buffer) {
  const auto index = static_cast<std::size_t>(buffer);
  const std::size_t now = schedule_.steps.size();
  Temporary& lifetime = lifetimes_[index];
  lifetime = {.bytes = static_cast<std::size_t>(schedule_.buffers[index].bytes),
              .first_step = lifetime.bytes == 0 ? now : lifetime.first_step,
              .last_step = now};
}

void ScheduleBuilder::add(const Transform& transform) {
  if (transform.to.layout.bytes() == 0) return;
  use(transform.from.place.buffer);
  use(transform.to.place.buffer);
  schedule_.steps.emplace_back(transform);
}

void ScheduleBuilder::add(const Product& product) {
  if (product.c.layout.bytes() == 0) return;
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
    buffers_of_request_.emplace_back();
  }
  const int request = free_requests_.back();
  free_requests_.pop_back();
  for (const int buffer : buffers) use(buffer);
  buffers_of_request_[static_cast<std::size_t>(request)] = std::move(buffers);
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
  for (const int buffer : buffers_of_request_[static_cast<std::size_t>(request)]) use(buffer);
  free_requests_.push_back(request);
  schedule_.steps.emplace_back(Wait{request});
}

/// Gives the buffers of one memory their offsets, and returns the bytes that they span.
std::int64_t ScheduleBuilder::place_buffers(bool is_pinned) {
  std::vector<Buffer>& buffers = schedule_.buffers;
  std::vector<Temporary> temporaries = lifetimes_;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (buffers[index].is_pinned != is_pinned) temporaries[index].bytes = 0;
  }
  const Workspace workspace = share_workspace(temporaries, buffer_alignment);
  for (std::size_t index = 0; index < buffers.size(); ++index)
    buffers[index].offset += static_cast<std::int64_t>(workspace.offsets[index]);
  return static_cast<std::int64_t>(workspace.bytes);
}

Schedule ScheduleBuilder::finish() && {
  schedule_.workspace_bytes = place_buffers(false);
  schedule_.pinned_bytes = place_buffers(true);
  schedule_.steps.shrink_to_fit();
  return std::move(schedule_);
}

}  // namespace tilefly::mpi
