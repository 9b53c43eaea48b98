#include "endorange/report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "endorange/support/table.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

std::string latex_text(std::string_view text) {
  std::string latex;
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        latex += "\\textbackslash{}";
        break;
      case '~':
        latex += "\\textasciitilde{}";
        break;
      case '^':
        latex += "\\textasciicircum{}";
        break;
      case '<':
        latex += "\\textless{}";
        break;
      case '>':
        latex += "\\textgreater{}";
        break;
      case '|':
        latex += "\\textbar{}";
        break;
      case '`':
        latex += "\\textasciigrave{}";
        break;
      case '"':
        latex += "\\texttt{\\char34}";
        break;
      case '[':  // At the start of a row, these two would be arguments of the line break.
      case '*':
        latex += {'{', letter, '}'};
        break;
      case '#':
      case '$':
      case '%':
      case '&':
      case '_':
      case '{':
      case '}':
        latex += {'\\', letter};
        break;
      default:
        latex += std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? ' ' : letter;
    }
  }
  return latex;
}

std::string latex_cell(const ReportCell& cell) {
  if (!cell.value) return latex_text(cell.text);
  const auto number = [](const std::string& text) {
    const std::size_t mark = text.find('e');
    if (mark == std::string::npos) return text;
    return fmt::format("{} \\times 10^{{{}}}", text.substr(0, mark), std::stoi(text.substr(mark + 1)));
  };
  return fmt::format("${}{}$", number(cell.text), cell.margin ? " \\pm " + number(cell.margin_text) : "");
}

std::string csv_number(std::optional<double> number) { return number ? fmt::format("{:.12g}", *number) : ""; }

}  // namespace

ReportCell count_cell(std::size_t count) { return {std::to_string(count), static_cast<double>(count)}; }

ReportCell number_cell(std::optional<double> value, std::optional<double> margin, int digits) {
  if (!value) return {"-"};
  ReportCell cell{significant_digits(*value, digits), *value};
  if (!margin) return cell;
  cell.margin = margin;
  cell.margin_text = significant_digits(*margin, 1);
  if (*margin >= 1e-5 && *margin < 1e5) {
    // Two digits of a margin that starts with 1, since one would be up to half off.
    int place = decimal_exponent(*margin, 2);
    if (*margin < 1.95 * std::pow(10, place)) --place;
    if (*value != 0) place = std::max(place, decimal_exponent(*value, digits) + 1 - digits);
    const double unit = std::pow(10, place);
    const auto text = [&](double units) { return fmt::format("{:.{}f}", units * unit, std::max(0, -place)); };
    cell.text = text(std::round(*value / unit) + 0.0);  // Adding zero turns -0 into 0.
    cell.margin_text = text(std::max(1.0, std::round(*margin / unit)));
  }
  return cell;
}

std::string table_text(const ReportTable& table) {
  std::vector<std::vector<ReportCell>> lines(1);
  for (const ReportTable::Column& column : table.columns) lines.front().emplace_back(column.heading);
  lines.insert(lines.end(), table.rows.begin(), table.rows.end());
  std::vector<std::size_t> widths(table.columns.size());
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].text.size());
  }
  std::string text;
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      text += table.columns[i].numeric ? fmt::format("{:>{}}  ", cells[i].text, widths[i])
                                       : fmt::format("{:<{}}  ", cells[i].text, widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  if (!table.notes.empty()) text += fmt::format("\n{}\n", fmt::join(table.notes, "\n"));
  return text;
}

std::string table_csv(const ReportTable& table) {
  std::vector<std::string> line;
  for (const ReportTable::Column& column : table.columns) {
    line.push_back(csv_text(column.heading));
    if (!column.margin.empty()) line.push_back(csv_text(column.heading + " " + column.margin));
  }
  std::string csv = fmt::format("{}\n", fmt::join(line, ","));
  for (const std::vector<ReportCell>& row : table.rows) {
    line.clear();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line.push_back(table.columns[i].numeric ? csv_number(row[i].value) : csv_text(row[i].text));
      if (!table.columns[i].margin.empty()) line.push_back(csv_number(row[i].margin));
    }
    csv += fmt::format("{}\n", fmt::join(line, ","));
  }
  return csv;
}

std::string table_latex(const ReportTable& table) {
  std::string latex = "% Needs \\usepackage{booktabs}.\n";
  for (const std::string& note : table.notes) latex += fmt::format("% {}\n", latex_text(note));
  std::string alignments;
  std::vector<std::string> line;
  for (const ReportTable::Column& column : table.columns) {
    alignments += column.numeric ? 'r' : 'l';
    line.push_back(latex_text(column.heading));
  }
  latex += fmt::format("\\begin{{tabular}}{{{}}}\n\\toprule\n{} \\\\\n\\midrule\n", alignments,
                       fmt::join(line, " & "));
  for (const std::vector<ReportCell>& row : table.rows) {
    line.resize(row.size());
    std::ranges::transform(row, line.begin(), latex_cell);
    latex += fmt::format("{} \\\\\n", fmt::join(line, " & "));
  }
  return latex + "\\bottomrule\n\\end{tabular}\n";
}

}  // namespace endorange
