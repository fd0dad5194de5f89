// What one rank does in a run: a list of steps on numbered buffers. Planning makes one without calling MPI or
// touching a device.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "base/dtype.hpp"
#include "base/workspace.hpp"

namespace tilefly::mpi {

/// Where a rank's arrays are, and how MPI reaches them.
enum class Transport : std::uint8_t { host, device, staged };

/// The first buffers are the caller's arrays: {in, unused, out} or {a, b, c}.
inline constexpr int first_input = 0;
inline constexpr int second_input = 1;
inline constexpr int output = 2;
inline constexpr int caller_buffers = 3;

struct BufferOffset {
  int buffer = 0;
  std::int64_t offset = 0;  ///< In bytes.

  [[nodiscard]] BufferOffset after(std::int64_t bytes) const {
    return {.buffer = buffer, .offset = offset + bytes};
  }
  bool operator==(const BufferOffset&) const = default;
};

struct Dimension {
  std::int64_t length = 1;
  std::int64_t stride = 0;  ///< In elements.

  auto operator<=>(const Dimension&) const = default;
};

/// A tilefly_array without its address.
struct ArrayLayout {
  DType type = DType::f32;
  std::uint32_t flags = 0;
  std::vector<Dimension> dimensions{};

  [[nodiscard]] std::int64_t bytes() const;
  auto operator<=>(const ArrayLayout&) const = default;
};

struct View {
  BufferOffset place{};
  ArrayLayout layout{};
};

/// With no axes, a copy.
struct Transform {
  View from;
  View to;
  std::uint32_t axes = 0;
};

struct Product {
  View a;
  View b;
  View c;
  bool adds = false;  ///< With 1 in place of the caller's beta.
};

/// Between device and pinned memory.
struct Transfer {
  BufferOffset from;
  BufferOffset to;
  std::int64_t bytes = 0;
};

struct Message {
  int peer = 0;
  std::int64_t offset = 0;  ///< In bytes from the place of its MessageList, and never negative.
  std::int64_t bytes = 0;
};

struct MessageList {
  BufferOffset place{};
  std::vector<Message> messages{};
};

/// Collectives are non-blocking. A request is a small number, which is free again after the Wait for it.
/// All ranks wait for their collectives in one order.
struct AllToAll {
  MessageList sent;
  MessageList received;
  int request = 0;
};

struct Broadcast {
  BufferOffset place;
  std::int64_t bytes = 0;
  int group = 0;  ///< The input whose panels it carries.
  int root = 0;
  bool is_root = false;
  int request = 0;
};

struct Wait {
  int request = 0;
};

using Command = std::variant<Transform, Product, Transfer, AllToAll, Broadcast, Wait>;

struct Buffer {
  std::int64_t bytes = 0;
  bool is_pinned = false;
  std::int64_t offset = 0;  ///< In the workspace, or in the pinned memory.
};

/// What reaches a rank from others in a run. A broadcast is one message to each rank but its root.
struct Traffic {
  std::int64_t bytes = 0;
  std::int64_t messages = 0;
};

struct Schedule {
  Transport transport = Transport::host;
  std::vector<Command> steps{};
  std::vector<Buffer> buffers = std::vector<Buffer>(caller_buffers);
  int requests = 0;
  std::int64_t workspace_bytes = 0;
  std::int64_t pinned_bytes = 0;

  [[nodiscard]] Traffic received() const;
  /// The most that an all-to-all call would have to count to.
  [[nodiscard]] std::int64_t farthest_byte() const;
  /// What these lists themselves take.
  [[nodiscard]] std::size_t own_bytes() const;
};

/// A buffer takes memory only from the first step that names it to the last, so callers make one for each
/// use.
class ScheduleBuilder {
 public:
  explicit ScheduleBuilder(Transport transport) : schedule_{.transport = transport} {}

  [[nodiscard]] Transport transport() const { return schedule_.transport; }
  BufferOffset buffer(std::int64_t bytes);
  BufferOffset pinned_buffer(std::int64_t bytes);

  /// Those with nothing to do are left out.
  void add(const Transform& transform);
  void add(const Product& product);
  void add(const Transfer& transfer);

  /// Neighbours that differ only by even steps in their places become one copy.
  void add_copies(const std::vector<Transform>& copies);

  /// These return the request.
  int start(AllToAll call);
  int start(Broadcast call);
  void wait(int request);

  Schedule finish() &&;

 private:
  void use(int buffer);
  int take_request(std::vector<int> buffers);
  std::int64_t place_buffers(bool is_pinned);

  Schedule schedule_;
  /// By buffer. One that no step has used has no bytes.
  std::vector<Temporary> lifetimes_ = std::vector<Temporary>(caller_buffers);
  std::vector<std::vector<int>> buffers_of_request_;
  std::vector<int> free_requests_;
};

}  // namespace tilefly::mpi
