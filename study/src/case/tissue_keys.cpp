#include "case/tissue_keys.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>

#include "case/body_hooks.hpp"
#include "endorange/phantoms/measured_tissue.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

/// The names of the tables [tissues.NAME]. They are written as tables of their own, so not here.
struct OwnTissueNamesFormat {
  [[nodiscard]] static std::vector<std::string> read(const CaseValue& value) {
    if (value.type != CaseValue::Type::table) throw format::BadValue("this is not a table of tissues");
    std::vector<std::string> names;
    for (const CaseValue& item : value.items) names.push_back(item.name);
    format::check_count(static_cast<double>(names.size()), 0, 1000);
    return names;
  }
  [[nodiscard]] static std::string write(const std::vector<std::string>& /*names*/) { return {}; }
  [[nodiscard]] static std::string describe() { return "a table [tissues.NAME] for each"; }
};

void check_own_tissue_name(KeyTable& tissues, const std::string& name, std::span<const Tissue> earlier) {
  const auto is_named = [&name](std::string_view other) { return boost::algorithm::iequals(name, other); };
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    tissues.refuse(name, "this cannot be a tissue's name", "use only the letters a to z, digits, _ and -");
  } else if (std::ranges::any_of(std::array{"air", "internal_air", "insulation", "metal"}, is_named)) {
    tissues.refuse(name, "this name is reserved", "choose another");
  } else if (std::ranges::any_of(earlier, is_named, &Tissue::name)) {
    tissues.refuse(name, "this tissue is defined twice, since names ignore letter case", "rename one");
  }
}

void define_tissue_scale_keys(KeyTable& table, Tissue& tissue, std::string_view whose) {
  table.key("permittivity_scale", tissue.permittivity_scale, format::Number{.low = 0.1, .high = 10},
            fmt::format("multiplies {} permittivity at every frequency", whose));
  table.key("conductivity_scale", tissue.conductivity_scale, format::Number{.high = 10},
            fmt::format("multiplies {} conductivity at every frequency", whose));
}

/// A file, or rows of [GHz, permittivity, S/m]. The filled-in case has the rows, and so needs no file.
struct MeasuredTableFormat {
  static constexpr format::Number frequency{gigahertz, 1e-6, 1000};
  static constexpr format::Number permittivity{.low = 1, .high = 1e8};
  static constexpr format::Number conductivity{.high = 1e4};

  [[nodiscard]] static std::vector<MeasuredPoint> read(const CaseValue& value) {
    std::vector<MeasuredPoint> points;
    if (value.type != CaseValue::Type::list) {
      try {
        points = read_measured_table(format::File::read(value));
      } catch (const InputError& error) {
        std::vector<std::string> problems;
        for (const Fault& fault : error.faults()) problems.push_back(fault.place + ": " + fault.problem);
        throw format::BadValue(fmt::format("{}", fmt::join(problems, "; ")), error.faults().front().remedy);
      }
      // As the rows will read back, so that the fit is the same from the filled-in case.
      const auto kept = [](const format::Number& form, double si) {
        CaseValue number;
        number.type = CaseValue::Type::number;
        number.number = si / form.unit;
        return form.read(number);
      };
      for (auto& [hz, real, s_per_m] : points) {
        std::tie(hz, real, s_per_m) =
            std::tuple(kept(frequency, hz), kept(permittivity, real), kept(conductivity, s_per_m));
      }
      return points;
    }
    format::check_count(static_cast<double>(value.items.size()), 2, max_measured_points);
    for (const CaseValue& row : value.items) {
      if (row.type != CaseValue::Type::list || row.items.size() != 3)
        throw format::BadValue(toml_text(row) + " is not a row of 3 numbers");
      points.push_back(
          {frequency.read(row.items[0]), permittivity.read(row.items[1]), conductivity.read(row.items[2])});
    }
    return points;
  }
  [[nodiscard]] static std::string write(const std::vector<MeasuredPoint>& points) {
    std::vector<std::string> rows;
    rows.reserve(points.size());
    for (const MeasuredPoint& point : points) {
      rows.push_back(fmt::format("[{}, {}, {}]", frequency.write(point.frequency_hz),
                                 permittivity.write(point.permittivity),
                                 conductivity.write(point.conductivity_s_per_m)));
    }
    return fmt::format("[{}]", fmt::join(rows, ", "));
  }
  [[nodiscard]] static std::string describe() {
    return "a CSV file's path in quotes, or rows of [GHz, permittivity, S/m]";
  }
};

void define_measured_tissue_keys(KeyTable& table, Tissue& tissue) {
  std::vector<MeasuredPoint> points;
  if (!table.key("table", points, MeasuredTableFormat{}, "measured: GHz, permittivity, S/m")) return;
  table.collect([&] { tissue = fit_measured_tissue(tissue.name, points, table.path("table")); });
}

void define_tissue_model_keys(KeyTable& table, Tissue& tissue) {
  constexpr std::size_t most_terms = 8;
  const format::Number permittivity{.low = 1, .high = 1e4, .if_too_low = "waves would outrun light"};
  const format::Number conductivity{.high = 1e4, .if_too_low = "the tissue would create energy"};
  if (!table.given("terms") && !table.given("eps_inf")) {
    table.required_key("relative_permittivity", tissue.eps_inf, permittivity, "the same at every frequency");
    table.required_key("conductivity_s_per_m", tissue.conductivity_s_per_m, conductivity,
                       "the same at every frequency");
    return;
  }
  table.required_key("eps_inf", tissue.eps_inf, permittivity, "the permittivity far above all relaxations");
  table.key("conductivity_s_per_m", tissue.conductivity_s_per_m, conductivity,
            "ionic; the terms add their own loss");
  table.rows("terms", tissue.terms, most_terms, "Cole-Cole terms, or with alpha = 0 Debye poles",
             [](KeyTable& row, ColeColeTerm& term) {
               row.required_key("delta_eps", term.delta_eps,
                                format::Number{.high = 1e10, .if_too_low = "the tissue would create energy"},
                                "the step in permittivity");
               row.required_key("tau_ps", term.tau_s, format::Number{picosecond, 0.001, 1e12},
                                "the relaxation time");
               row.key("alpha", term.alpha, format::Number{.high = 0.99},
                       "how much the relaxation is spread");
             });
}

Tissue define_own_tissue(KeyTable table, const std::string& name) {
  const auto built_in = std::ranges::find_if(
      built_in_tissues(), [&](const Tissue& known) { return boost::algorithm::iequals(known.name, name); });
  const bool has_model =
      std::ranges::any_of(std::array{"relative_permittivity", "conductivity_s_per_m", "eps_inf", "terms"},
                          [&](const char* key) { return table.given(key); });
  Tissue tissue{.name = name};
  if (table.given("table")) {
    define_measured_tissue_keys(table, tissue);
  } else if (built_in != built_in_tissues().end() && !has_model) {
    tissue = *built_in;
  } else {
    define_tissue_model_keys(table, tissue);
  }
  define_tissue_scale_keys(table, tissue, "its");
  if (built_in != built_in_tissues().end()) tissue.density_kg_per_m3 = built_in->density_kg_per_m3;
  table.key("density_kg_per_m3", tissue.density_kg_per_m3, format::Number{.high = 25'000},
            "for SAR; 0 for what is not living tissue");
  return tissue;
}

void scale_every_tissue(const Tissue& by, std::vector<Tissue>& own) {
  if (by.permittivity_scale == 1 && by.conductivity_scale == 1) return;
  const auto defined = std::ssize(own);
  for (const Tissue& tissue : built_in_tissues()) {
    const auto replaces = [&](const Tissue& other) {
      return boost::algorithm::iequals(other.name, tissue.name);
    };
    if (std::none_of(own.begin(), own.begin() + defined, replaces)) own.push_back(tissue);
  }
  for (Tissue& tissue : own) {
    tissue.permittivity_scale *= by.permittivity_scale;
    tissue.conductivity_scale *= by.conductivity_scale;
  }
}

}  // namespace

std::string TissueNameFormat::read(const CaseValue& value) const {
  try {
    return find_tissue(Text::read(value), own, {}).name;
  } catch (const InputError& error) {
    throw format::BadValue(error.faults().front().problem, error.faults().front().remedy);
  }
}

TissueScale define_tissue_keys(KeyTable& root, KeyTable& body, std::vector<Tissue>& own) {
  std::vector<std::string> names;
  root.key("tissues", names, OwnTissueNamesFormat{}, "your own or scaled ones, each a table [tissues.NAME]");
  if (!names.empty()) {
    KeyTable tissues = root.table("tissues", Stage::simulate);
    for (const std::string& name : names) {
      check_own_tissue_name(tissues, name, own);
      own.push_back(define_own_tissue(tissues.table(name), name));
    }
  }
  Tissue every;
  define_tissue_scale_keys(body, every, "every tissue's");
  scale_every_tissue(every, own);
  return {every.permittivity_scale, every.conductivity_scale};
}

void check_measured_bands(KeyTable& root, const FieldSettings& fields) {
  constexpr double slack = 1.02;  // The fit's curve is still good just outside the table.
  const Band band = fields.pulse.band();
  for (const Tissue& tissue : fields.own_tissues) {
    const std::optional<TableFit>& fit = tissue.table_fit;
    if (!fit || (fit->low_hz <= band.low_hz * slack && band.high_hz <= fit->high_hz * slack)) continue;
    root.refuse(fmt::format("tissues.{}.table", tissue.name),
                fmt::format("the table covers {:g} to {:g} GHz, and the pulse {:g} to {:g} GHz",
                            fit->low_hz / gigahertz, fit->high_hz / gigahertz, band.low_hz / gigahertz,
                            band.high_hz / gigahertz),
                "measure across the pulse's band, or change the pulse");
  }
}

}  // namespace endorange
