#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <nlohmann/json.hpp>

#include "endorange/study/estimate_stage.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/table.hpp"

namespace endorange {

// These names are the format of ranging.json: renaming a member needs a new format version.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingRecord, estimator, protocol, fold, rows, iterations, training_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PermittivityPoint, depth_m, permittivity)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PermittivityProfile, measured, fitted, sine_terms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChannelPath, delay_s, amplitude)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExampleTrace, depth_m, height_m, start_s, interval_s, poynting_w_per_m2,
                                   paths)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReceiverSnr, depth_m, receiver, height_m, snr_db)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SkippedProtocol, protocol, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AccuracyPoint, snr_db, receivers, rmse_m, p90_m, bound_m)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AccuracyCurves, estimator, protocol, by_snr, by_receivers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ConstantGuess, protocol, fold, depth_m)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StrengthErrorScore, estimator, protocol, errors, flagged, rmse_m, p90_m)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunsRanged, count, bodies, shallowest_m, deepest_m)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RangingDiagnostics, noise, constant_guess_m, skipped, training, snr)

namespace {

constexpr int ranging_format_version = 2;
constexpr const char* errors_file_name = "errors.csv";
constexpr const char* diagnostics_file_name = "ranging.json";
constexpr double millimetres_per_metre = 1000;

std::string errors_as_csv(const std::vector<RangeError>& errors) {
  const bool intervals =
      std::ranges::any_of(errors, [](const RangeError& row) { return row.interval.has_value(); });
  std::string text = "estimator,protocol,fold,run,body,receiver,noise_draw,depth_mm,estimate_mm,error_mm";
  text += intervals ? ",low_mm,high_mm,flag\n" : "\n";
  for (const RangeError& row : errors) {
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{:.12g},{:.12g},{:.12g}",
                   csv_text(row.estimator), csv_text(row.protocol), row.fold, csv_text(row.run),
                   csv_text(row.body), row.receiver, row.noise_draw, row.depth_m * millimetres_per_metre,
                   row.estimate_m * millimetres_per_metre, row.error_m() * millimetres_per_metre);
    if (row.interval) {
      fmt::format_to(std::back_inserter(text), ",{:.12g},{:.12g},{}\n",
                     row.interval->low_m * millimetres_per_metre,
                     row.interval->high_m * millimetres_per_metre, name_of(row.flag));
    } else {
      text += intervals ? ",,,\n" : "\n";
    }
  }
  return text;
}

std::string diagnostics_as_json(const Estimates& estimates) {
  const RangingDiagnostics& diagnostics = estimates.diagnostics;
  nlohmann::json json = diagnostics;
  json["format_version"] = ranging_format_version;
  json["error_rows"] = estimates.errors.size();
  if (diagnostics.permittivity) json["permittivity"] = *diagnostics.permittivity;
  if (diagnostics.example) json["example"] = *diagnostics.example;
  if (diagnostics.curves) json["curves"] = *diagnostics.curves;
  json["runs"] = diagnostics.runs;
  json["constant_guesses"] = diagnostics.constant_guesses;
  json["with_strength_error"] = diagnostics.with_strength_error;
  return json.dump() + "\n";
}

void read_intervals(const Table& table, std::vector<RangeError>& errors) {
  const std::vector<std::string> lows = table.texts("low_mm"), highs = table.texts("high_mm"),
                                 flags = table.texts("flag");
  for (std::size_t row = 0; row < errors.size(); ++row) {
    if (lows[row].empty()) continue;
    const auto low = nlohmann::json::parse(lows[row], nullptr, false),
               high = nlohmann::json::parse(highs[row], nullptr, false);
    const auto* const flag = std::ranges::find(range_flag_names, flags[row]);
    if (!low.is_number() || !high.is_number() || flag == range_flag_names.end()) {
      throw InputError(table.place(row), "its interval or flag is not as it was written",
                       "make the file again with `endorange estimate`");
    }
    errors[row].interval = {low.get<double>() / millimetres_per_metre,
                            high.get<double>() / millimetres_per_metre};
    errors[row].flag = static_cast<RangeFlag>(flag - range_flag_names.begin());
  }
}

std::vector<RangeError> read_error_rows(const std::filesystem::path& file) {
  const Table table = Table::of_results(file, {"estimator", "protocol", "fold", "run", "body", "receiver",
                                               "noise_draw", "depth_mm", "estimate_mm"});
  std::vector<RangeError> errors(table.rows());
  const auto read_texts = [&](const char* column, std::string RangeError::*member) {
    std::vector<std::string> texts = table.texts(column);
    for (std::size_t row = 0; row < errors.size(); ++row) errors[row].*member = std::move(texts[row]);
  };
  const auto read_lengths = [&](const char* column, double RangeError::*member) {
    const std::vector<double> lengths_mm = table.numbers(column);
    for (std::size_t row = 0; row < errors.size(); ++row)
      errors[row].*member = lengths_mm[row] / millimetres_per_metre;
  };
  const auto read_counts = [&](const char* column, int RangeError::*member) {
    const std::vector<double> numbers = table.numbers(column);
    for (std::size_t row = 0; row < errors.size(); ++row) {
      const double number = numbers[row];
      if (number < 0 || number > std::numeric_limits<int>::max() || number != std::floor(number)) {
        throw InputError(table.place(row), fmt::format("{} is {}, which is not a count", column, number),
                         "correct it, or make the file again with `endorange estimate`");
      }
      errors[row].*member = static_cast<int>(number);
    }
  };
  read_texts("estimator", &RangeError::estimator);
  read_texts("protocol", &RangeError::protocol);
  read_texts("run", &RangeError::run);
  read_texts("body", &RangeError::body);
  read_counts("fold", &RangeError::fold);
  read_counts("receiver", &RangeError::receiver);
  read_counts("noise_draw", &RangeError::noise_draw);
  read_lengths("depth_mm", &RangeError::depth_m);
  read_lengths("estimate_mm", &RangeError::estimate_m);
  if (table.has("low_mm") && table.has("high_mm") && table.has("flag")) read_intervals(table, errors);
  return errors;
}

}  // namespace

void write_estimates(const std::filesystem::path& dir, const Estimates& estimates) {
  write_file(dir / errors_file_name, errors_as_csv(estimates.errors));
  write_file(dir / diagnostics_file_name, diagnostics_as_json(estimates));
}

Estimates read_estimates(const std::filesystem::path& dir) {
  const std::filesystem::path file = dir / diagnostics_file_name;
  const std::string remedy = "make it again with `endorange estimate`";
  for (const auto& needed : {file, dir / errors_file_name}) {
    if (!std::filesystem::exists(needed)) throw InputError(needed.string(), "the file is missing", remedy);
  }
  try {
    const auto json = nlohmann::json::parse(read_file(file, max_table_bytes));
    const int version = json.at("format_version");
    if (version < 1 || version > ranging_format_version) {
      throw InputError(file.string(),
                       fmt::format("its format_version is {}, and this program reads 1 to {}", version,
                                   ranging_format_version),
                       "use the program that wrote it, or " + remedy);
    }
    Estimates estimates{.errors = {}, .diagnostics = json.get<RangingDiagnostics>()};
    if (json.contains("permittivity"))
      estimates.diagnostics.permittivity = json["permittivity"].get<PermittivityProfile>();
    if (json.contains("example")) estimates.diagnostics.example = json["example"].get<ExampleTrace>();
    if (json.contains("curves")) estimates.diagnostics.curves = json["curves"].get<AccuracyCurves>();
    json.at("runs").get_to(estimates.diagnostics.runs);
    if (version > 1) {
      json.at("constant_guesses").get_to(estimates.diagnostics.constant_guesses);
      json.at("with_strength_error").get_to(estimates.diagnostics.with_strength_error);
    }
    const std::size_t rows = json.at("error_rows");
    if (rows > 0) estimates.errors = read_error_rows(dir / errors_file_name);
    if (estimates.errors.size() != rows) {
      throw InputError((dir / errors_file_name).string(),
                       fmt::format("it has {} rows, and {} were written", estimates.errors.size(), rows),
                       remedy + "; `endorange fit` takes an edited table");
    }
    return estimates;
  } catch (const nlohmann::json::exception& error) {
    throw InputError(file.string(), fmt::format("the file is damaged: {}", error.what()), remedy);
  }
}

}  // namespace endorange
