// A planned graph as text, Graphviz or HTML. Each shows the plan's steps in order, with the nodes that a
// step computes together.
#include <algorithm>
#include <tuple>
#include <utility>

#include "api/graph/graph.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "problem/graph/node_text.hpp"

namespace tilefly::api {
namespace {

using graph::NodeId;

struct Entry {
  tilefly_node node = 0;  ///< As the user knows it.
  std::string operation;
  std::string parameters;
  std::string type;
  /// Each operand, and the section that has it: this one, or else the latest before it.
  std::vector<std::pair<tilefly_node, std::size_t>> operands{};
  std::string outputs{};  ///< Those that it is stored to, in the first section that has it.
};

struct Section {
  std::string title;
  std::vector<Entry> entries{};
};

std::vector<std::string> outputs_by_node(const tilefly_plan& plan) {
  const graph::Graph& graph = plan.graph->extract.graph;
  std::vector<std::string> names(graph.outputs.size(), "the check of indices");
  for (const PlannedArray& array : plan.arrays) {
    if (array.is_output) names[array.index - graph.input_count] = array.role.name;
  }
  std::vector<std::string> outputs(graph.nodes.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    std::string& text = outputs[graph.outputs[index].node];
    text += (text.empty() ? "" : ", ") + names[index];
  }
  return outputs;
}

/// The first section has the inputs, and all else that takes no step.
std::vector<Section> sections_of(const tilefly_plan& plan) {
  const PlannedGraph& planned = *plan.graph;
  const auto& [graph, origins] = planned.extract;
  std::vector<std::vector<NodeId>> members(1);
  std::vector<Section> sections{{.title = "given"}};
  std::vector<bool> is_in_step(graph.nodes.size());
  const auto is_input = [&](NodeId id) { return planned.extract.graph.nodes[id].is<graph::Input>(); };
  for (const graph::Group& group : planned.groups) {
    sections.push_back({.title = format("step {}: {}", sections.size(), group.solvers)});
    std::vector<NodeId>& nodes = members.emplace_back(group.nodes);
    std::erase_if(nodes, is_input);
    std::ranges::sort(nodes);
    for (const NodeId id : nodes) is_in_step[id] = true;
  }
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    if (!is_in_step[id]) members.front().push_back(id);
  }

  // An operand that no earlier section has is shown in the first that does.
  std::vector<std::size_t> homes(graph.nodes.size());
  for (std::size_t section = members.size(); section-- > 0;) {
    for (const NodeId id : members[section]) homes[id] = section;
  }
  std::vector<std::string> outputs = outputs_by_node(plan);
  for (std::size_t section = 0; section < members.size(); ++section) {
    for (const NodeId id : members[section]) {
      const graph::Node& node = graph.nodes[id];
      Entry& entry =
          sections[section].entries.emplace_back(Entry{.node = handle_of(origins[id]),
                                                       .operation = operation_text(node),
                                                       .parameters = parameter_text(node),
                                                       .type = graph::type_text(node.type, node.shape),
                                                       .outputs = std::exchange(outputs[id], {})});
      for (const NodeId operand : node.operands) {
        entry.operands.emplace_back(handle_of(origins[operand]), homes[operand]);
      }
      homes[id] = section;
    }
  }
  if (graph.nodes.empty()) sections.clear();
  return sections;
}

/// Such as `reduce(%4) maximum axes=1`. `operand_text` writes an operand, given its section.
template <class OperandText>
std::string formula(const std::string& operation, const Entry& entry, const OperandText& operand_text) {
  const std::string operands =
      join(entry.operands, ", ", [&](const auto& operand) { return std::apply(operand_text, operand); });
  return operation + (operands.empty() ? "" : "(" + operands + ")") +
         (entry.parameters.empty() ? "" : " " + entry.parameters);
}

std::string formula(const Entry& entry) {
  return formula(entry.operation, entry,
                 [](tilefly_node node, std::size_t /*section*/) { return format("%{}", node); });
}

std::string as_text(const std::vector<Section>& sections) {
  std::string text;
  for (const Section& section : sections) {
    text += section.title + "\n";
    for (const Entry& entry : section.entries) {
      text += format("  %{} = {} : {}{}{}\n", entry.node, formula(entry), entry.type,
                     entry.outputs.empty() ? "" : " -> ", entry.outputs);
    }
  }
  return text;
}

/// Graphviz reads entities in a label as well as backslashes.
std::string in_label(std::string_view text) {
  std::string label;
  for (const char letter : escaped_for_html(text)) label.append(letter == '\\' ? 2 : 1, letter);
  return label;
}

std::string as_graphviz(const std::vector<Section>& sections) {
  std::string text = "digraph expression {\n  node [shape=box, fontname=monospace];\n";
  std::string edges;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    text += format("  subgraph cluster_{} {{\n    label=\"{}\";\n    style={};\n", index,
                   in_label(sections[index].title), index == 0 ? "dashed" : "rounded");
    for (const Entry& entry : sections[index].entries) {
      text += format(R"(    n{0}_{1} [label="%{1} = {2}\n{3}{4}{5}"{6}];)", index, entry.node,
                     in_label(formula(entry)), entry.type, entry.outputs.empty() ? "" : R"(\n)",
                     entry.outputs, entry.outputs.empty() ? "" : ", peripheries=2") +
              "\n";
      for (const auto& [node, section] : entry.operands) {
        edges += format("  n{}_{} -> n{}_{}{};\n", section, node, index, entry.node,
                        section == index ? "" : " [style=bold]");
      }
    }
    text += "  }\n";
  }
  return text + edges + "}\n";
}

std::string as_html(const std::vector<Section>& sections, const std::string& description) {
  std::string html = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>A Tilefly expression</title>
<style>
body { font-family: sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; }
section { border: 1px solid #888; border-radius: 0.5em; margin: 1em 0; padding: 0 1em 1em; overflow-x: auto; }
h2 { font-size: 1em; }
td { font-family: monospace; padding-right: 2em; white-space: pre; }
tr:target { background: #ffe9a8; color: black; }
</style>
<h1>A Tilefly expression</h1>
<p>The nodes in a step are computed together. Each operand links to its node.</p>
)";
  const auto link = [](tilefly_node node, std::size_t section) {
    return format(R"(<a href="#n{0}_{1}">%{1}</a>)", section, node);
  };
  for (std::size_t index = 0; index < sections.size(); ++index) {
    html += format("<section>\n<h2>{}</h2>\n<table>\n", escaped_for_html(sections[index].title));
    for (const Entry& entry : sections[index].entries) {
      html += format("<tr id=\"n{0}_{1}\"><td>%{1}</td><td>{2}</td><td>{3}</td><td>{4}</td></tr>\n", index,
                     entry.node, formula(escaped_for_html(entry.operation), entry, link), entry.type,
                     entry.outputs);
    }
    html += "</table>\n</section>\n";
  }
  return html + format("<h2>The plan</h2>\n<pre>{}</pre>\n</html>\n", escaped_for_html(description));
}

}  // namespace

std::string print_graph(const tilefly_plan& plan, std::int32_t form) {
  if (!plan.graph) fail(Status::invalid, "plan is not a graph's; use tilefly_plan_describe");
  const std::vector<Section> sections = sections_of(plan);
  switch (form) {
    case TILEFLY_PRINT_TEXT: return sections.empty() ? plan.description : as_text(sections);
    case TILEFLY_PRINT_GRAPHVIZ: return as_graphviz(sections);
    case TILEFLY_PRINT_HTML: return as_html(sections, plan.description);
    default: fail(Status::invalid, "form is {}; use a TILEFLY_PRINT_* value", form);
  }
}

}  // namespace tilefly::api
