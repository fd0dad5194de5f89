#include "mpi/exchange.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace tilefly::mpi {
namespace {

ArrayLayout packed(const ArrayLayout& layout) {
  ArrayLayout result{.type = layout.type, .dimensions = layout.dimensions};
  std::int64_t stride = 1;
  for (std::size_t axis = result.dimensions.size(); axis-- > 0; stride *= result.dimensions[axis].length) {
    result.dimensions[axis].stride = stride;
  }
  return result;
}

bool is_packed(const ArrayLayout& layout) {
  const auto agree = [](Dimension left, Dimension right) { return left.length == 1 || left == right; };
  return layout.flags == 0 && std::ranges::equal(layout.dimensions, packed(layout).dimensions, agree);
}

/// Nothing unless each peer's pieces are one run of bytes, in one buffer with the others'.
std::optional<MessageList> messages_in_place(const std::vector<Piece>& pieces) {
  MessageList list{.place = pieces.front().view.place};
  for (const Piece& piece : pieces) list.place.offset = std::min(list.place.offset, piece.view.place.offset);
  for (const auto& [peer, view] : pieces) {
    if (view.place.buffer != list.place.buffer || !is_packed(view.layout)) return std::nullopt;
    const std::int64_t offset = view.place.offset - list.place.offset;
    if (list.messages.empty() || list.messages.back().peer != peer) {
      list.messages.push_back({.peer = peer, .offset = offset});
    }
    Message& message = list.messages.back();
    if (offset != message.offset + message.bytes) return std::nullopt;
    message.bytes += view.layout.bytes();
  }
  return list;
}

/// One direction of an all-to-all, with its local steps as a sender would take them.
struct Packing {
  MessageList list{};
  std::vector<Transform> copies{};
  std::vector<Transfer> transfers{};
};

void stage(ScheduleBuilder& builder, Packing& packing, std::int64_t bytes) {
  const BufferOffset pinned = builder.pinned_buffer(bytes);
  std::int64_t offset = 0;
  for (Message& message : packing.list.messages) {
    packing.transfers.push_back({.from = packing.list.place.after(message.offset),
                                 .to = pinned.after(offset),
                                 .bytes = message.bytes});
    message.offset = offset;
    offset += message.bytes;
  }
  packing.list.place = pinned;
}

Packing packing_of(ScheduleBuilder& builder, std::vector<Piece> pieces, int rank) {
  std::erase_if(pieces, [rank](const Piece& piece) { return piece.peer == rank; });
  if (pieces.empty()) return {};
  std::int64_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.view.layout.bytes();

  Packing packing;
  std::optional<MessageList> list = messages_in_place(pieces);
  if (!list) {
    BufferOffset place = builder.buffer(bytes);
    for (Piece& piece : pieces) {
      const View in_buffer{.place = place, .layout = packed(piece.view.layout)};
      packing.copies.push_back({.from = std::exchange(piece.view, in_buffer), .to = in_buffer});
      place = place.after(in_buffer.layout.bytes());
    }
    list = messages_in_place(pieces);
  }
  packing.list = std::move(list).value();
  if (builder.transport() == Transport::staged) stage(builder, packing, bytes);
  return packing;
}

}  // namespace

void Exchange::append(const Exchange& other) {
  const auto add = [](auto& list, const auto& more) { list.insert(list.end(), more.begin(), more.end()); };
  add(all_to_alls, other.all_to_alls);
  add(broadcasts, other.broadcasts);
  add(uploads, other.uploads);
  add(copies, other.copies);
}

Exchange prepare_all_to_all(ScheduleBuilder& builder, int rank, const std::vector<Piece>& sent,
                            const std::vector<Piece>& received) {
  const Packing outward = packing_of(builder, sent, rank);
  builder.add_copies(outward.copies);
  for (const Transfer& download : outward.transfers) builder.add(download);

  const Packing inward = packing_of(builder, received, rank);
  Exchange exchange{.all_to_alls = {{.sent = outward.list, .received = inward.list}}};
  for (const auto& [from, to, bytes] : inward.transfers) exchange.uploads.push_back({to, from, bytes});
  for (const Transform& copy : inward.copies) exchange.copies.push_back({.from = copy.to, .to = copy.from});

  auto kept = std::ranges::find(received, rank, &Piece::peer);
  for (const Piece& piece : sent) {
    if (piece.peer == rank) exchange.copies.push_back({.from = piece.view, .to = (kept++)->view});
  }
  return exchange;
}

void prepare_broadcast(ScheduleBuilder& builder, Broadcast whole, std::int64_t most_bytes,
                       Exchange& exchange) {
  if (whole.bytes > 0 && builder.transport() == Transport::staged) {
    const BufferOffset pinned = builder.pinned_buffer(whole.bytes);
    if (whole.is_root) {
      builder.add(Transfer{.from = whole.place, .to = pinned, .bytes = whole.bytes});
    } else {
      exchange.uploads.push_back({.from = pinned, .to = whole.place, .bytes = whole.bytes});
    }
    whole.place = pinned;
  }
  for (std::int64_t done = 0; done < whole.bytes; done += most_bytes) {
    Broadcast& part = exchange.broadcasts.emplace_back(whole);
    part.place = whole.place.after(done);
    part.bytes = std::min(most_bytes, whole.bytes - done);
  }
}

void ExchangePipeline::advance(ScheduleBuilder& builder, Exchange next) {
  const Exchange previous = std::exchange(in_flight_, std::move(next));
  const std::vector<int> awaited = std::exchange(requests_, {});
  const auto wait = [&] {
    for (const int request : awaited) builder.wait(request);
  };
  // A start has to wait for the GPU, so the host first spends that time in MPI. A CPU has done its work by
  // now, and starting early lets the ranks drift apart by a chunk.
  const bool waits_first = builder.transport() != Transport::host;
  if (waits_first) wait();
  for (const AllToAll& call : in_flight_.all_to_alls) requests_.push_back(builder.start(call));
  for (const Broadcast& call : in_flight_.broadcasts) requests_.push_back(builder.start(call));
  if (!waits_first) wait();
  for (const Transfer& upload : previous.uploads) builder.add(upload);
  builder.add_copies(previous.copies);
}

}  // namespace tilefly::mpi
