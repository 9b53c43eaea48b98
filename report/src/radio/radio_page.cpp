#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "radio/radio_parts.hpp"
#include "sections/study_section.hpp"

namespace endorange {
namespace {

/// "3.1", or "3.1 to 4.5".
std::string value_range(const std::vector<double>& values, int decimals) {
  const auto [least, most] = std::ranges::minmax(values);
  const auto text = [decimals, scale = std::pow(10.0, decimals)](double value) {
    return fmt::format("{:.{}f}", std::round(value * scale) / scale + 0.0, decimals);  // Never -0.0.
  };
  const std::string low = text(least), high = text(most);
  return low == high ? low : fmt::format("{} to {}", low, high);
}

std::vector<std::string> port_sentences(const RadioReport& radio) {
  std::vector<double> worst_db, best_db, best_ghz, accepted, transmissions_db, margins_db;
  for (const RunPorts& run : radio.ports) {
    worst_db.push_back(run.match.worst_db);
    best_db.push_back(run.match.best_db);
    best_ghz.push_back(run.match.best_hz / gigahertz);
    accepted.push_back(100 * run.accepted_share);
    for (const PortLink& receiving : run.receiving) {
      transmissions_db.push_back(receiving.transmission_db);
      margins_db.push_back(receiving.link.margin_db);
    }
  }
  std::vector<std::string> sentences;
  if (!worst_db.empty()) {
    sentences.push_back(fmt::format(
        "The implant's S11 is at best {} dB, at {} GHz, and at worst {} dB in the band.",
        value_range(best_db, 1), value_range(best_ghz, 3), value_range({std::ranges::max(worst_db)}, 1)));
    sentences.push_back(fmt::format("It accepts {} % of the pulse.",
                                    value_range(accepted, std::ranges::min(accepted) < 10 ? 1 : 0)));
  }
  if (!margins_db.empty()) {
    sentences.push_back(fmt::format(
        "To the receiving antenna{}, S21 is {} dB at the pulse's centre, and the link's margin {} dB.",
        radio.ports.front().receiving.size() > 1 ? "s" : "", value_range(transmissions_db, 1),
        value_range(margins_db, 1)));
    if (std::ranges::min(transmissions_db) <= least_level_db)
      sentences.push_back(fmt::format("{:g} dB means that the antennas do not couple.", least_level_db));
  }
  return sentences;
}

std::string path_loss_sentence(const RadioReport& radio) {
  const ReceiverFit& chosen = radio.receivers[radio.chosen_receiver];
  std::vector<double> losses_db;
  losses_db.reserve(radio.runs.size());
  for (const RunChannel& run : radio.runs) losses_db.push_back(run.channel.path_loss_db);
  std::string loss = fmt::format("The path loss to {:g} mm above the skin is {} dB against 1 m²",
                                 chosen.height_m / millimetre, value_range(losses_db, 1));
  if (std::isinf(std::ranges::max(losses_db))) {
    loss = fmt::format(
        "The path loss is not defined {:g} mm above the skin, where the receiver lies in a null of E × H; "
        "move it off the dipole's axis with receivers.offsets_mm",
        chosen.height_m / millimetre);
  } else if (chosen.fit) {
    loss += fmt::format(", with an exponent of {:.1f}", chosen.fit->log_distance.slope);
    if (const auto& spread_db = chosen.fit->log_distance.spread_db)
      loss += fmt::format(" and {:.1f} dB of shadowing", *spread_db);
  }
  return loss + ".";
}

std::vector<std::string> channel_sentences(const RadioReport& radio) {
  if (!radio.links.empty()) return scene_link_sentences(radio);
  std::vector<double> losses_db;
  losses_db.reserve(radio.runs.size());
  for (const RunChannel& run : radio.runs) {
    if (!std::isnan(run.channel.link.loss_db)) losses_db.push_back(run.channel.link.loss_db);
  }
  const bool ends =
      radio.closed_links + radio.near_field_links < radio.all_runs && radio.deepest_closed_m > 0;
  std::vector<std::string> sentences = margin_sentences(
      radio, ends ? fmt::format(", and in all down to {:.4g} mm", radio.deepest_closed_m / millimetre) : "");
  if (losses_db.empty()) return sentences;
  sentences.insert(
      sentences.begin(),
      fmt::format("The link loss to a 0 dBi antenna {:g} mm above the skin is {} dB.",
                  radio.receivers[radio.chosen_receiver].height_m / millimetre, value_range(losses_db, 1)));
  return sentences;
}

void add_table_of_runs(Page& page, const std::string& name, const ReportTable& table,
                       const std::string& caption) {
  constexpr std::size_t most_open_rows = 25;
  const bool is_folded = table.rows.size() > most_open_rows;
  if (is_folded) page.fold(fmt::format("The table of {} runs", table.rows.size()));
  page.table(name, table, caption);
  if (is_folded) page.end_fold();
}

void add_ports(Page& page, const RadioReport& radio) {
  page.heading("Antennas");
  page.panels(port_figures(radio),
              "The ports over the pulse's band, each against its own resistance, for up to six runs. The "
              "implant is port 1. The folder ports/ has each run's Touchstone files.");
  add_table_of_runs(
      page, "implant_port", implant_port_table(radio),
      "The implant's port. R, X and S11 are at the pulse's centre, and the rest within its band: matched is "
      "below -10 dB, and at a resonance X rises through 0. Accepted is of the pulse's available energy.");
  add_table_of_runs(page, "receiving_port", receiving_port_table(radio),
                    "The receiving antenna's port, and the link from port to port for the whole pulse.");
}

void add_links(Page& page, const RadioReport& radio) {
  if (!radio.links.empty()) return add_scene_links(page, radio);
  const ReceiverFit& chosen = radio.receivers[radio.chosen_receiver];
  const std::string place =
      fmt::format("{:g} mm above the skin at [{:g}, {:g}] mm", chosen.height_m / millimetre,
                  chosen.position_m[0] / millimetre, chosen.position_m[1] / millimetre);
  page.heading("Channel and link budget");
  page.table("link_budget", link_budget_table(radio),
             fmt::format("The link budget of the weakest run, {}.", place));
  add_table_of_runs(page, "channel", channel_table(radio),
                    fmt::format("The channel to the receiver {}{}. The link is to a 0 dBi antenna. {}", place,
                                radio.runs.size() < radio.all_runs ? ", for an even sample of the runs" : "",
                                point_link_caveat));
  page.fold("Path loss and delay spread");
  page.paragraph(path_loss_sentence(radio));
  page.paragraph(
      "Path loss is the ranging paper's: the power sent over the mean of |E × H|, so its negative is the "
      "power "
      "density in dBm/m² for 1 mW. It includes the implant's mismatch and the loss around it, but no "
      "receiving "
      "antenna. channel.csv has every run and receiver.");
  page.panels(
      path_loss_figures(radio),
      fmt::format(
          "Against depth and frequency {}, and against height at that offset. Curves are of up to six runs.",
          place));
  page.end_fold();
  if (!chosen.fit) return;
  const std::string model = fmt::format(
      "Least squares over all {} runs: loss = loss at reference + 10 × exponent × log₁₀(depth / {:g} mm), "
      "and a line in "
      "depth. Shadowing is the standard deviation of what is left.",
      radio.all_runs, radio.reference_depth_m / millimetre);
  page.fold("The log-distance fit at each receiver");
  page.table("path_loss_fits_by_receiver", fits_by_receiver_table(radio), model);
  page.end_fold();
  page.fold("The log-distance fit at each frequency");
  page.table("path_loss_fits_by_frequency", fits_by_frequency_table(radio),
             fmt::format("The same for steady sines, {}.", place));
  page.end_fold();
}

}  // namespace

std::vector<std::string> margin_sentences(const RadioReport& radio, const std::string& to_depth) {
  std::vector<std::string> sentences;
  const std::size_t judged = radio.all_runs - radio.near_field_links;
  if (judged > 0) {
    sentences.push_back(fmt::format("That link closes in {} of {} runs{}; the least margin is {:.1f} dB.",
                                    radio.closed_links, judged, to_depth, radio.least_margin_db));
  }
  if (radio.near_field_links == 0) return sentences;
  sentences.push_back(fmt::format(
      "{}he point receiver is in the implant's reactive near field, which reaches {:.3g} mm in the air, so "
      "it has "
      "no link loss or margin: {}use a receiver farther out.",
      judged > 0 ? fmt::format("In {} more, t", radio.near_field_links) : "T",
      radio.near_field_radius_m / millimetre,
      radio.ports.empty() || !radio.ports.front().receiving.empty() ? ""
                                                                    : "simulate a [receiving_antenna], or "));
  return sentences;
}

std::optional<StudySection> port_section(const StudyReport& report) {
  const RadioReport& radio = report.radio;
  if (radio.ports.empty()) return std::nullopt;
  return StudySection{"Implant antenna", port_sentences(radio), "",
                      [&radio](Page& page) { add_ports(page, radio); }};
}

std::optional<StudySection> link_section(const StudyReport& report) {
  const RadioReport& radio = report.radio;
  if (radio.runs.empty()) return std::nullopt;
  return StudySection{"In-body link", channel_sentences(radio), "",
                      [&radio](Page& page) { add_links(page, radio); }};
}

void add_radio(Page& page, std::span<const StudyReport> studies) {
  const ReportTable table = compared_channels_table(studies);
  if (table.rows.empty()) return;
  page.heading("Channel and link budget");
  page.table(
      "channels", table,
      "The fits of path loss, in dB against 1 m², to depth, and the margin of the link to a 0 dBi antenna. "
      "Each study's own report has more.");
}

}  // namespace endorange
