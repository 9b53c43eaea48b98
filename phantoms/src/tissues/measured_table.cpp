#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <map>

#include "endorange/phantoms/measured_tissue.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/table_header.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

/// A column's name as letters alone, with the primes of ε' and ε'' kept as p.
std::string quantity_key(std::string name) {
  for (const auto& [mark, letters] : {std::pair{"''", "pp"},
                                      {"\"", "pp"},
                                      {"″", "pp"},
                                      {"'", "p"},
                                      {"′", "p"},
                                      {"ε", "eps"},
                                      {"σ", "sigma"},
                                      {"δ", "delta"}}) {
    boost::algorithm::replace_all(name, mark, letters);
  }
  return bare_letters(name);
}

/// Each of `names` with each of the endings, and the factor that the ending stands for.
std::map<std::string, double> spellings(std::string_view names,
                                        const std::map<std::string, double>& endings) {
  std::map<std::string, double> all;
  for (const std::string& name : words_of(names)) {
    for (const auto& [ending, factor] : endings) all[name + ending] = factor;
  }
  return all;
}

struct QuantityColumn {
  std::string name;
  double factor = 1;
};

std::optional<QuantityColumn> column_for(const std::filesystem::path& file,
                                         const std::vector<std::string>& header,
                                         const std::map<std::string, double>& known) {
  std::optional<QuantityColumn> found;
  for (const std::string& name : header) {
    if (!known.contains(quantity_key(name))) continue;
    if (found) {
      throw InputError(file.string(),
                       fmt::format("the columns {} and {} hold the same quantity", shown_text(found->name),
                                   shown_text(name)),
                       "remove or rename one");
    }
    found = {name, known.at(quantity_key(name))};
  }
  return found;
}

/// How a header may start its frequency column.
std::vector<std::string> frequency_headings() {
  std::vector<std::string> headings;
  for (const char* name : {"frequency", "freq", "freq.", "f"}) {
    for (const char* unit : {"ghz", "mhz", "khz", "hz"}) {
      for (const char* form : {"{}{}", "{}/{}"})
        headings.push_back(fmt::format(fmt::runtime(form), name, unit));
    }
  }
  headings.insert(headings.end(), {"frequency", "freq", "f"});
  return headings;
}

struct TableRow {
  MeasuredPoint point;
  std::size_t row = 0;
};

std::optional<Fault> fault_of(const MeasuredPoint& point, const std::string& place) {
  if (!(point.frequency_hz >= 1e3 && point.frequency_hz <= 1e12)) {
    return Fault{place, fmt::format("a frequency of {:g} Hz is out of range", point.frequency_hz),
                 "give 1 kHz to 1000 GHz, and check the unit in the column's name"};
  }
  if (!(point.permittivity >= 1 && point.permittivity <= 1e8))
    return Fault{place, fmt::format("{:g} is no relative permittivity", point.permittivity),
                 "give 1 or more"};
  if (point.conductivity_s_per_m >= 0 && point.conductivity_s_per_m <= 1e4) return std::nullopt;
  return Fault{place, fmt::format("the loss comes to {:g} S/m", point.conductivity_s_per_m),
               "give it as a positive number, up to 10,000 S/m"};
}

/// A probe's ε″ is good to a few percent of ε′, so a small loss may come out negative; that counts as none,
/// unless most rows have this sign. Towards the ends of its sweep a probe fails altogether, and impossible
/// values there are left out.
std::vector<MeasuredPoint> passive_points(std::vector<TableRow> rows, const Table& table) {
  constexpr double noise_in_loss_tangent = 0.05;
  std::ranges::stable_sort(rows, {}, [](const TableRow& row) { return row.point.frequency_hz; });
  const auto has_gain = [](const TableRow& row) { return row.point.conductivity_s_per_m < 0; };
  const bool gain_is_noise = 2 * std::ranges::count_if(rows, has_gain) < std::ssize(rows);
  const std::size_t end_rows = rows.size() / 10;
  std::vector<MeasuredPoint> points;
  std::vector<Fault> faults;
  for (std::size_t i = 0; i < rows.size() && faults.size() < 10; ++i) {
    MeasuredPoint& point = rows[i].point;
    const double noise_s_per_m =
        effective_conductivity_s_per_m({0, -noise_in_loss_tangent * point.permittivity}, point.frequency_hz);
    if (gain_is_noise && std::abs(point.conductivity_s_per_m) <= noise_s_per_m)
      point.conductivity_s_per_m = std::max(point.conductivity_s_per_m, 0.0);
    if (const auto fault = fault_of(point, table.place(rows[i].row)); !fault) {
      points.push_back(point);
    } else if (i >= end_rows && i + end_rows < rows.size()) {
      faults.push_back(*fault);
    }
  }
  throw_if_any(std::move(faults));
  return points;
}

}  // namespace

std::vector<MeasuredPoint> read_measured_table(const std::filesystem::path& file) {
  const std::vector<std::string> header =
      header_naming(read_text(file, max_list_bytes), frequency_headings());
  const std::map<std::string, double> bare{{"", 1}};
  const auto frequency = column_for(
      file, header,
      spellings("frequency freq f", {{"", 0}, {"hz", 1}, {"khz", 1e3}, {"mhz", 1e6}, {"ghz", gigahertz}}));
  const auto permittivity =
      column_for(file, header,
                 spellings("permittivity relativepermittivity relpermittivity dielectricconstant eps epsr "
                           "epsp epsrp epspr epsilon epsilonr epsreal er ep erp",
                           bare));
  const auto conductivity =
      column_for(file, header,
                 spellings("conductivity cond sigma eleccond electricalconductivity",
                           {{"", 1}, {"sm", 1}, {"sperm", 1}, {"mscm", 0.1}, {"msm", 1e-3}}));
  const auto loss_factor =
      column_for(file, header, spellings("lossfactor epp erpp epspp epsrpp epsppr epsimag", bare));
  const auto tangent = column_for(file, header, spellings("losstangent tandelta tand", bare));
  const auto loss = conductivity ? conductivity : loss_factor ? loss_factor : tangent;
  if (!frequency || !permittivity || !loss) {
    throw InputError(
        file.string(),
        fmt::format("the table has no column of {}{}",
                    !frequency      ? "frequency"
                    : !permittivity ? "permittivity"
                                    : "conductivity",
                    header.empty()
                        ? ""
                        : fmt::format(" among {}", printable(fmt::format("{}", fmt::join(header, ", "))))),
        "start it with the line frequency_ghz, permittivity, conductivity_s_per_m");
  }
  const Table table(file, {frequency->name, permittivity->name, loss->name});
  if (table.rows() > max_measured_points) {
    throw InputError(
        file.string(),
        fmt::format("the table has {} rows, and the limit is {}", table.rows(), max_measured_points),
        "keep every few rows");
  }
  const std::vector<double> frequencies = table.numbers(frequency->name);
  const std::vector<double> permittivities = table.numbers(permittivity->name);
  const std::vector<double> losses = table.numbers(loss->name);
  if (frequency->factor == 0 &&
      std::ranges::any_of(frequencies, [](double number) { return number < 1e6; })) {
    throw InputError(file.string(), fmt::format("the column {} has no unit", shown_text(frequency->name)),
                     "name it frequency_ghz, frequency_mhz or frequency_hz");
  }
  std::vector<TableRow> rows(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double hz = frequencies[row] * std::max(frequency->factor, 1.0);
    const double eps_imag = losses[row] * (loss_factor ? 1 : permittivities[row]);
    rows[row] = {
        {hz, permittivities[row],
         conductivity ? losses[row] * loss->factor : effective_conductivity_s_per_m({0, -eps_imag}, hz)},
        row};
  }
  return passive_points(std::move(rows), table);
}

}  // namespace endorange
