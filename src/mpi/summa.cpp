#include "mpi/summa.hpp"

#include <bit>
#include <deque>

#include "base/checked.hpp"
#include "base/format.hpp"
#include "mpi/exchange.hpp"

namespace tilefly::mpi {
namespace {

/// Each panel costs a pass over c, which at these widths is small beside the arithmetic.
constexpr std::int64_t cpu_panel_width = 512;
constexpr std::int64_t gpu_panel_width = 4096;

/// The first panel's broadcast overlaps with nothing, so there should be a few, unless they get narrower than
/// a tile of the local product.
constexpr std::int64_t wanted_panels = 8;
constexpr std::int64_t least_wanted_width = 256;

/// Panels of thin matrices are widened to this, to be worth their messages.
constexpr std::int64_t least_panel_bytes = 256 << 10;

/// Of a factor, `outer` is the axis that it shares with c, and `inner` the one that is summed over. So all
/// that is said of a holds for b with rows and columns exchanged.
struct Factor {
  Factor(const ProductJob& job, int buffer)
      : input(buffer),
        outer(static_cast<std::size_t>(buffer)),
        inner(1 - outer),
        own(job.matrices[outer]),
        c(job.matrices[output]) {}

  /// Whether each rank has the outer indices that it has of c.
  [[nodiscard]] bool is_distributed_as_c() const {
    const auto along_outer = [this](Position position) { return position[outer]; };
    return own.axes[outer] == c.axes[outer] && own.axes[inner].processes == c.axes[inner].processes &&
           std::ranges::equal(own.positions, c.positions, {}, along_outer, along_outer);
  }

  int input;
  std::size_t outer;
  std::size_t inner;
  const Matrix& own;
  const Matrix& c;
};

/// Finds ranks by their places in a matrix's grid.
class Grid {
 public:
  Grid(const Matrix& matrix, std::size_t outer)
      : across_(matrix.axes[1 - outer].processes),
        ranks_(static_cast<std::size_t>(matrix.axes[outer].processes * across_)) {
    for (std::size_t rank = 0; rank < matrix.positions.size(); ++rank) {
      const Position position = matrix.positions[rank];
      if (position != outside) ranks_[index(position[outer], position[1 - outer])] = static_cast<int>(rank);
    }
  }

  [[nodiscard]] int rank_at(int outer, int inner) const { return ranks_[index(outer, inner)]; }

 private:
  [[nodiscard]] std::size_t index(int outer, int inner) const {
    return static_cast<std::size_t>(std::int64_t{outer} * across_ + inner);
  }

  int across_;
  std::vector<int> ranks_;
};

/// Inner indices that one process has of a and one has of b. The order of a sum is free, so a panel lists
/// them by these owners. Each owner's are then together, and arrive where the product reads them.
struct Strip {
  Owners owners;
  Runs runs;
  std::int64_t first;  ///< Its place in the panel.
};

struct Panel {
  std::int64_t number = 0;
  std::int64_t width = 0;
  std::vector<Strip> strips{};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it overlooks ArrayLayout's default type
  std::array<View, 2> views{};  ///< Of each factor, as outer by inner.
};

Panel panel_at(const ProductJob& job, std::int64_t number, std::int64_t width) {
  const Cyclic& inner = job.matrices[first_input].axes[1];
  const Interval range{.begin = number * width, .end = std::min((number + 1) * width, inner.length)};
  Panel panel{.number = number};
  for (const auto& [owners, list] :
       common_runs(inner, job.matrices[second_input].axes[0], range, [](Owners) { return true; })) {
    for (const Runs& runs : list) {
      panel.strips.push_back({.owners = owners, .runs = runs, .first = panel.width});
      panel.width += runs.count * runs.length;
    }
  }
  return panel;
}

View transposed(View view) {
  std::swap(view.layout.dimensions[0], view.layout.dimensions[1]);
  return view;
}

/// Of a view that is outer by inner, the runs of each that owner `inner_side` and `outer_side` keeps.
View part_of(const View& view, const Runs& inner, std::size_t inner_side, const Runs& outer,
             std::size_t outer_side) {
  View part{.place = view.place, .layout = {.type = view.layout.type, .flags = view.layout.flags}};
  const auto add = [&](const Runs& runs, std::size_t side, std::int64_t stride) {
    part.place.offset += in_bytes(runs.offset[side] * stride, view.layout.type);
    part.layout.dimensions.push_back(
        {.length = runs.count, .stride = runs.count == 1 ? 0 : runs.step[side] * stride});
    part.layout.dimensions.push_back({.length = runs.length, .stride = stride});
  };
  add(inner, inner_side, view.layout.dimensions[1].stride);
  add(outer, outer_side, view.layout.dimensions[0].stride);
  return part;
}

Runs in_panel(const Strip& strip) {
  return {.length = strip.runs.length,
          .offset = {strip.first},
          .count = strip.runs.count,
          .step = {strip.runs.length}};
}

/// Brings one factor's panels to a rank.
class PanelSource {
 public:
  PanelSource(ScheduleBuilder& builder, const ProductJob& job, int input, const LocalRank& local_rank)
      : builder_(builder),
        job_(job),
        factor_(job, input),
        rank_(local_rank.rank),
        is_redistributed_(!factor_.is_distributed_as_c()),
        group_rank_(group_rank_of(job, input, local_rank.rank)),
        position_(factor_.own.positions[static_cast<std::size_t>(local_rank.rank)]),
        stored_(input == first_input ? local_rank.arrays[first_input]
                                     : transposed(local_rank.arrays[second_input])),
        height_(group_rank_ ? factor_.c.axes[factor_.outer].held(group_rank_->group) : 0),
        own_grid_(factor_.own, factor_.outer),
        c_grid_(factor_.c, factor_.outer) {
    if (!is_redistributed_) return;
    const Cyclic& outer = factor_.own.axes[factor_.outer];
    outer_runs_ =
        common_runs(outer, factor_.c.axes[factor_.outer], {.end = outer.length}, [this](Owners owners) {
          return owners[0] == position_[factor_.outer] || (group_rank_ && owners[1] == group_rank_->group);
        });
  }

  [[nodiscard]] bool is_redistributed() const { return is_redistributed_; }

  /// Gives the panel its view, and has the roots of the broadcasts collect it if they must.
  void collect(Panel& panel, Exchange& exchange) {
    View& view = panel.views[factor_.outer];
    if (is_usable_in_place(panel)) {
      view = stored_;
      view.place.offset +=
          in_bytes(panel.strips[0].runs.offset[factor_.outer] * view.layout.dimensions[1].stride, job_.type);
      view.layout.dimensions[1].length = panel.width;
      return;
    }
    view.layout = {
        .type = job_.type,
        .dimensions = {{.length = height_, .stride = 1}, {.length = panel.width, .stride = height_}}};
    view.place = builder_.buffer(view.layout.bytes());
    if (is_redistributed_) exchange.append(prepare_all_to_all(builder_, rank_, sent(panel), received(panel)));
  }

  void broadcast(const Panel& panel, Exchange& exchange) {
    if (height_ == 0 || is_usable_in_place(panel)) return;
    const View& view = panel.views[factor_.outer];
    const std::int64_t line_bytes = in_bytes(height_, job_.type);
    const Runs all{.length = height_};
    std::vector<Transform> copies;
    std::vector<Broadcast> calls;
    for (const Strip& strip : panel.strips) {
      const int root = root_of(panel, strip);
      if (root == group_rank_->rank && !is_redistributed_) {
        copies.push_back({.from = part_of(stored_, strip.runs, factor_.outer, all, 0),
                          .to = part_of(view, in_panel(strip), 0, all, 0)});
      }
      if (calls.empty() || calls.back().root != root) {
        calls.push_back({.place = view.place.after(strip.first * line_bytes),
                         .group = factor_.input,
                         .root = root,
                         .is_root = root == group_rank_->rank});
      }
      calls.back().bytes += strip.runs.count * strip.runs.length * line_bytes;
    }
    builder_.add_copies(copies);
    if (group_size() == 1) return;
    for (const Broadcast& call : calls)
      prepare_broadcast(builder_, call, job_.limits.most_call_bytes, exchange);
  }

 private:
  [[nodiscard]] int group_size() const { return factor_.c.axes[factor_.inner].processes; }

  [[nodiscard]] bool is_usable_in_place(const Panel& panel) const {
    return !is_redistributed_ && group_size() == 1 && panel.strips.size() == 1 &&
           panel.strips[0].runs.count == 1;
  }

  /// Roots that are free to choose take turns.
  [[nodiscard]] int root_of(const Panel& panel, const Strip& strip) const {
    const int owner = strip.owners[factor_.outer];
    return is_redistributed_ ? static_cast<int>((owner + panel.number) % group_size()) : owner;
  }

  [[nodiscard]] std::vector<Piece> sent(const Panel& panel) const {
    std::vector<Piece> pieces;
    for (const auto& [owners, list] : outer_runs_) {
      for (const Strip& strip : panel.strips) {
        if (owners[0] != position_[factor_.outer] || strip.owners[factor_.outer] != position_[factor_.inner])
          continue;
        const int peer = c_grid_.rank_at(owners[1], root_of(panel, strip));
        for (const Runs& runs : list)
          pieces.push_back({peer, part_of(stored_, strip.runs, factor_.outer, runs, 0)});
      }
    }
    return pieces;
  }

  [[nodiscard]] std::vector<Piece> received(const Panel& panel) const {
    std::vector<Piece> pieces;
    for (const auto& [owners, list] : outer_runs_) {
      for (const Strip& strip : panel.strips) {
        if (!group_rank_ || owners[1] != group_rank_->group || root_of(panel, strip) != group_rank_->rank)
          continue;
        const int peer = own_grid_.rank_at(owners[0], strip.owners[factor_.outer]);
        for (const Runs& runs : list) {
          pieces.push_back({peer, part_of(panel.views[factor_.outer], in_panel(strip), 0, runs, 1)});
        }
      }
    }
    std::ranges::stable_sort(pieces, {}, &Piece::peer);
    return pieces;
  }

  ScheduleBuilder& builder_;
  const ProductJob& job_;
  Factor factor_;
  int rank_;
  bool is_redistributed_;
  std::optional<GroupRank> group_rank_;
  Position position_;  ///< In the factor's own grid.
  View stored_;        ///< As outer by inner.
  std::int64_t height_;
  Grid own_grid_;
  Grid c_grid_;
  CommonRuns outer_runs_;  ///< By their owner in the factor, and then in c.
};

std::int64_t inner_length(const ProductJob& job) { return job.matrices[first_input].axes[1].length; }

}  // namespace

std::int64_t ProductJob::allowance(int rank) const {
  std::int64_t own = 0;
  std::int64_t whole = 0;
  for (const auto& [axes, positions] : matrices) {
    const Position position = positions[static_cast<std::size_t>(rank)];
    if (position != outside) own += axes[0].held(position[0]) * axes[1].held(position[1]);
    whole += axes[0].length * axes[1].length;
  }
  return allowance_for(in_bytes(std::max(own, whole / std::ssize(matrices[output].positions)), type));
}

std::optional<GroupRank> group_rank_of(const ProductJob& job, int input, int rank) {
  const Factor factor(job, input);
  const Position position =
      (factor.is_distributed_as_c() ? factor.own : factor.c).positions[static_cast<std::size_t>(rank)];
  if (position == outside) return std::nullopt;
  return GroupRank{.group = position[factor.outer], .rank = position[factor.inner]};
}

Schedule schedule_of(const ProductJob& job, std::int64_t panel_width, const LocalRank& local_rank) {
  ScheduleBuilder builder(local_rank.transport);
  std::array sources{PanelSource(builder, job, first_input, local_rank),
                     PanelSource(builder, job, second_input, local_rank)};
  // With nothing to sum, one empty panel still scales c.
  const std::int64_t panels = std::max<std::int64_t>(divide_up(inner_length(job), panel_width), 1);
  const std::int64_t delay = sources[0].is_redistributed() || sources[1].is_redistributed() ? 1 : 0;
  std::deque<Panel> in_flight;
  ExchangePipeline distribution;
  ExchangePipeline broadcasting;
  for (std::int64_t tick = 0; tick <= panels + delay; ++tick) {
    Exchange redistribution;
    if (tick < panels) {
      Panel& panel = in_flight.emplace_back(panel_at(job, tick, panel_width));
      for (PanelSource& source : sources) source.collect(panel, redistribution);
    }
    distribution.advance(builder, std::move(redistribution));

    Exchange broadcasts;
    for (const Panel& panel : in_flight) {
      if (panel.number != tick - delay) continue;
      for (PanelSource& source : sources) source.broadcast(panel, broadcasts);
    }
    broadcasting.advance(builder, std::move(broadcasts));

    if (tick <= delay) continue;
    const Panel& panel = in_flight.front();
    builder.add(Product{.a = panel.views[0],
                        .b = transposed(panel.views[1]),
                        .c = local_rank.arrays[output],
                        .adds = panel.number > 0});
    in_flight.pop_front();
  }
  return std::move(builder).finish();
}

std::int64_t choose_panel_width(const ProductJob& job, const MaxOverRanks& largest) {
  std::int64_t line_bytes = 1;
  for (const Cyclic& axis : job.matrices[output].axes) {
    line_bytes += in_bytes(divide_up(axis.length, axis.processes), job.type);
  }
  const std::int64_t quick = std::clamp(inner_length(job) / wanted_panels, least_wanted_width,
                                        job.on_device ? gpu_panel_width : cpu_panel_width);
  const std::int64_t wanted = job.limits.chunk_bytes != 0 ? divide_up(job.limits.chunk_bytes, line_bytes)
                                                          : std::max(quick, least_panel_bytes / line_bytes);
  // A power of two, as blocks mostly are, so that the panels are alike.
  auto width =
      static_cast<std::int64_t>(std::min(std::bit_floor(static_cast<std::uint64_t>(wanted)),
                                         std::bit_ceil(static_cast<std::uint64_t>(inner_length(job)))));
  const auto memory_load_for = [&](const LocalRank& local_rank) {
    return Metrics{
        memory_load(schedule_of(job, width, local_rank), job.allowance(local_rank.rank), local_rank)};
  };
  while (width > 1 && largest(memory_load_for)[0] > 1) width /= 2;
  return width;
}

std::string describe(const ProductJob& job, std::int64_t panel_width) {
  const auto& [rows, columns] = job.matrices[output].axes;
  const std::int64_t panels = divide_up(inner_length(job), panel_width);
  std::string text = format("summa on a {}x{} grid, in {} panel{} of {}\n", rows.processes, columns.processes,
                            panels, panels == 1 ? "" : "s", std::min(panel_width, inner_length(job)));
  if (!Factor(job, first_input).is_distributed_as_c()) text += "  a's rows are redistributed, as c's are\n";
  if (!Factor(job, second_input).is_distributed_as_c())
    text += "  b's columns are redistributed, as c's are\n";
  return text;
}

}  // namespace tilefly::mpi
