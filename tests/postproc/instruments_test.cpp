// Known signals, written in the layouts of real instruments' exports, must come back as they were.

#include <fmt/format.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <fstream>

#include "endorange/postproc/recording_files.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/pulse.hpp"
#include "scratch_dir.hpp"

namespace endorange {
namespace {

constexpr int exported_rows = 120;
constexpr double exported_start_s = -1e-9, exported_step_s = 25e-12;

double exported_volts(int channel, int n) {
  return 0.01 * channel * Pulse().value(exported_start_s + n * exported_step_s - channel * 0.2e-9);
}

double exported_hz(int n) { return 3e9 + 2e7 * n; }

Complex exported_s(int port, int n) {
  return std::polar(1e-3 * port * (1 + n / 50.0), -2 * pi * exported_hz(n) * port * 1.1e-9);
}

/// `row` names its values in braces.
std::string export_of(const std::string& head, const std::string& row, int first = 0,
                      int end = exported_rows) {
  using fmt::arg;
  std::string text = head;
  for (int n = first; n < end; ++n) {
    const double t = exported_start_s + n * exported_step_s, v1 = exported_volts(1, n),
                 v2 = exported_volts(2, n);
    const Complex s = exported_s(2, n), s3 = exported_s(3, n);
    text += fmt::format(fmt::runtime(row + "\n"), arg("n", n), arg("t", t), arg("ns", t * 1e9),
                        arg("us", t * 1e6), arg("v1", v1), arg("v2", v2), arg("mv1", 1e3 * v1),
                        arg("mv2", 1e3 * v2), arg("hz", exported_hz(n)), arg("mhz", exported_hz(n) / 1e6),
                        arg("ghz", exported_hz(n) / 1e9), arg("re", s.real()), arg("im", s.imag()),
                        arg("lin", std::abs(s)), arg("db", 20 * std::log10(std::abs(s))),
                        arg("deg", std::arg(s) / degree), arg("rad", std::arg(s)), arg("re3", s3.real()),
                        arg("im3", s3.imag()));
  }
  return text;
}

std::string with_decimal_commas(std::string text) {
  std::ranges::replace(text, '.', ',');
  return text;
}

std::vector<LabChannel> channels_in(const std::string& text, const std::string& name = "export.csv") {
  const ScratchDir dir;
  const std::filesystem::path file = dir.path() / name;
  std::ofstream(file) << text;
  return read_lab_channels(file);
}

// The files hold every digit, so only the units' rounding is left.
void check_waveforms(const std::string& text, int count) {
  BOOST_TEST_CONTEXT(text.substr(0, 200)) {
    std::vector<LabChannel> channels;
    BOOST_CHECK_NO_THROW(channels = channels_in(text));
    BOOST_TEST(std::ssize(channels) == count);
    for (int c = 0; c < std::ssize(channels); ++c) {
      const auto& channel = std::get<TimedChannel>(channels[c]);
      BOOST_TEST(std::abs(channel.start_s - exported_start_s) < 1e-18);
      BOOST_TEST(std::abs(channel.interval_s - exported_step_s) < 1e-20);
      BOOST_TEST_REQUIRE(channel.samples.size() == exported_rows);
      double worst = 0;
      for (int n = 0; n < exported_rows; ++n)
        worst = std::max(worst, std::abs(channel.samples[n] - exported_volts(c + 1, n)));
      BOOST_TEST(worst < 1e-14);
    }
  }
}

void check_sweeps(const std::string& text, int count, const std::string& name = "export.csv",
                  double sign = 1) {
  BOOST_TEST_CONTEXT(text.substr(0, 200)) {
    std::vector<LabChannel> channels;
    BOOST_CHECK_NO_THROW(channels = channels_in(text, name));
    BOOST_TEST(std::ssize(channels) == count);
    for (int c = 0; c < std::ssize(channels); ++c) {
      const auto& channel = std::get<SweptChannel>(channels[c]);
      BOOST_TEST_REQUIRE(channel.s21.size() == exported_rows);
      double worst = 0;
      for (int n = 0; n < exported_rows; ++n) {
        worst = std::max({worst, std::abs(sign * channel.s21[n] / exported_s(c + 2, n) - 1.0),
                          std::abs(channel.frequencies_hz[n] / exported_hz(n) - 1)});
      }
      BOOST_TEST(worst < 1e-12);
    }
  }
}

void check_export_refused(const std::string& text, const std::string& words,
                          const std::string& name = "export.csv") {
  std::string message = "it was read";
  try {
    channels_in(text, name);
  } catch (const InputError& error) {
    message = error.what();
  }
  BOOST_TEST(message.find(words) != std::string::npos, words << " is not in: " << message);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(instruments)

BOOST_AUTO_TEST_CASE(oscilloscopes_with_a_column_of_times) {
  check_waveforms(export_of("", "{t},{v1}"), 1);
  check_waveforms(export_of("time_ns,CH2,Math,CH1\n", "{ns},{v2},{rad},{v1}"), 2);
  check_waveforms(export_of("Time (ns),CH1 (mV),CH2 (V)\n", "{ns},{mv1},{v2}"), 2);
  check_waveforms(export_of("# time (ns)  C1 (mV)\n", " {ns}   {mv1}"), 1);
  check_waveforms(export_of("nr\ttime\tch1\n", "{n}\t{t}\t{v1}"), 1);
  check_waveforms(
      export_of("x-axis,1,2\nsecond,Volt,Volt\n-1.025E-09,,\n", "{t:+},{v1:+},{v2:+}") + "2E-9,,\n", 2);
  check_waveforms(export_of("in s,C1 in V,C2 in mV\n", "{t},{v1},{mv2}"), 2);
  check_waveforms(export_of("X(CH1),CH1,X(CH2),CH2\nSecond,Volt,Second,Volt\n", "{t},{v1},{t},{v2},"), 2);
  check_waveforms(export_of("Record Length,Analog:120\nVertical Scale,CH1: 0.05\nSource,CH2,CH1\n"
                            "Second,Value,Value\n",
                            "{t},{v2},{v1}"),
                  2);
  check_waveforms(export_of("LECROYWR,1,Waveform\nSegments,1,SegmentSize,120\nSegment,TrigTime,"
                            "TimeSinceSegment1\n#1,24-Feb-2016 16:34:36,0\nTime,Ampl\n",
                            "{t},{v1}"),
                  1);
  check_waveforms(export_of("Model,MSO64\nHorizontal Units,s\nZero Index,40\n,\nTIME,CH1,,TIME,CH2\n",
                            "{t},{v1},,{t},{v2}"),
                  2);
  check_waveforms(
      with_decimal_commas(export_of("Time;Channel B;Channel A\n(\u00b5s);(V);(mV)\n\n", "{us};{v2};{mv1}")),
      2);
  check_waveforms(export_of("XUnits:,second\nYUnits:,Volt\nTime:,14:12:11\nData:,\n", "{t},{v1}"), 1);
}

BOOST_AUTO_TEST_CASE(oscilloscopes_with_settings_beside_the_samples) {
  check_waveforms(
      export_of("", R"("Record Length",120,"Points",{t},{v1},"Record Length",120,,{t},{v2})", 0, 1) +
          export_of("", "Source,CH1,,{t},{v1},Source,CH2,,{t},{v2}", 1, 2) +
          export_of("", ",,,{t},{v1},,,,{t},{v2},", 2),
      2);
  check_waveforms(export_of("Record Length,120,,Source,CH1\nSample Interval,CH1:1,,Second,Volt\n",
                            "Vertical Scale,0.5,,{t},{v1}", 0, 3) +
                      export_of("", ",,,{t},{v1}", 3),
                  1);
}

BOOST_AUTO_TEST_CASE(oscilloscopes_with_a_start_and_a_step) {
  const std::string labels = "X,CH1,CH2,Start,Increment,\n";
  check_waveforms(export_of(labels + "Sequence,Volt,Volt,-1e-9,2.5e-11\n", "{n},{v1},{v2},"), 2);
  check_waveforms(export_of(labels + "Sequence,Volt,Volt,,,\n", "{n},{v1},{v2},-1e-9,2.5e-11", 0, 1) +
                      export_of("", "{n},{v1},{v2},,", 1),
                  2);
  check_waveforms(export_of("CH1V,CH2V,t0 =-1.0e-09s, tInc = 2.5e-11,\n", "{v1},{v2},,"), 2);
  check_waveforms(
      export_of("Start:,0\nPoints:,120\nXInc:,2.5E-11\nXOrg:,-1E-9\nYUnits:,mV\nData:,\n", "{mv1}"), 1);
  check_waveforms(export_of("Sample Rate,40 GSa/s\nTrigger Point,40\nCH1\n", "{v1}"), 1);
  check_waveforms(export_of("# Sampling rate: 40 GS/s\n# Start time (ns): -1\n", "{v1}"), 1);
  check_waveforms(with_decimal_commas(export_of("dt;25.0;ps\nt0;-1.0;ns\nC1;C2\n", "{v1};{v2}")), 2);
}

BOOST_AUTO_TEST_CASE(network_analysers) {
  const std::string begin = "!CSV A.01.01\n!Maker,Model,0,1.0\n\nBEGIN CH1_DATA\n";
  check_sweeps(export_of(begin + "Freq(Hz),S21(REAL),S21(IMAG)\n", "{hz},{re},{im}") + "END\n", 1);
  check_sweeps(export_of(begin + "Freq(Hz),S11(DB),S21(DB),S11(DEG),S21(DEG)\n", "{hz},-9,{db},4,{deg}"), 1);
  check_sweeps(export_of(begin + "Freq(Hz),S11(DB),S31(REAL),S31(IMAG)\n", "{hz},-9,{re3},{im3}") +
                   export_of("END\n\nBEGIN CH2_DATA\nFreq(Hz),S21(MAG),S21(DEG)\n", "{hz},{lin},{deg}") +
                   "END\n",
               2);
  check_sweeps(export_of("! DATA Freq,S21 Log Mag,S21 Phase\n! FREQ UNIT MHz\nBEGIN\n", "{mhz},{db},{deg}"),
               1);
  check_sweeps(
      with_decimal_commas(export_of("# Version 1.00\n#\nfreq[Hz];re:Trc1_S31;im:Trc1_S31;db:Trc2_S21;"
                                    "ang:Trc2_S21;\n",
                                    "{hz:.1f};{re3};{im3};{db};{deg};")),
      2);
  check_sweeps(export_of("!PARAMETER:,S11,S21\nPNT,FREQ1.GHZ,LOGMAG1,PHASE1,FREQ2.GHZ,LOGMAG2,PHASE2\n",
                         "{n},{ghz},{ghz},3,{ghz},{db},{deg}"),
               1);
  check_sweeps(export_of("Frequency,S11_Real,S11_Imag,S21_Real,S21_Imag,S12_Real,S12_Imag\n",
                         "{hz},0.1,0,{re},{im},0,0"),
               1);
  check_sweeps(export_of("Frequency\tS12\tS12\nMHz\tdB\trad\n", "{mhz}\t{db}\t{rad}"), 1, "export.dat");
  check_sweeps(export_of("Freq (GHz),S21 (dB),S21 re,S21 im,S21 delay\n", "{ghz},{db},{re},{im},1"), 1);
  for (const std::string values : {"{re}, {im}", "{db}, {deg}", "{lin}, {deg}", "{db}, {rad}"}) {
    check_sweeps(export_of("\"# Trace 1\"\nFrequency, Formatted Data, Formatted Data\n", "{hz}, " + values),
                 1);
    check_sweeps(export_of("", "{hz}, " + values), 1);
  }
}

BOOST_AUTO_TEST_CASE(ambiguous_and_damaged_exports_name_their_cause) {
  const std::string head = "Time,CH1\n", row = "{t},{v1}";
  check_export_refused("Model,MSO\n", "no rows of numbers");
  check_export_refused(export_of("CH1\n", "{v1}"), "no step is stated");
  check_export_refused(export_of("X,CH1\n", "{n},{v1}"), "no step is stated");
  check_export_refused(export_of(head, row, 0, 9), "only 9 samples");
  check_export_refused(export_of(head, row, 0, 50) + export_of("", row, 52),
                       "csv:52: its times do not rise evenly");
  for (const int at : {3, 50, 117}) {
    check_export_refused(export_of(head, row, 0, at) + export_of("1e-9,\u221e\n", row, at + 1),
                         fmt::format("csv:{}: column 2 has \"\u221e\"", at + 2));
  }
  check_export_refused(export_of("Time,C1,Channel 1\n", "{t},{v1},{v2}"), "two columns are channel 1");
  check_export_refused(export_of("Time (s),S21 (dB)\n", "{t},{db}"), "is no voltage");
  check_export_refused(export_of("Freq(Hz),S21(DB)\n", "{hz},{db}"), "only half of a complex value");
  check_export_refused(export_of("Frequency,Data,Data\n", "{hz},{db},0"), "only half of a complex value");
  check_export_refused(export_of("Freq(Hz),S11(DB),S11(DEG)\n", "{hz},{db},{deg}"), "it has S11, and no");
  check_export_refused(export_of("Freq,S21 re,S21 im\n", "{mhz},{re},{im}"),
                       "start at 3000, in no stated unit");
  check_export_refused(export_of("Freq(Hz),S21,S21\n", "{hz},{lin},{lin}"), "show the format");
}

BOOST_AUTO_TEST_CASE(touchstone_options_and_keywords) {
  const std::string two = "[Version] 2.0\n# Hz S RI R 50\n[Number of Ports] 2\n", data = "[Network Data]\n";
  const std::string row = "{hz} 0 0 {re} {im} 0 0 0 0";
  check_sweeps(export_of("# Hz S RI R 50\n# GHz Z MA\n", row, 0, 9) + export_of("# MHz S DB\n", row, 9), 1,
               "a.s2p");
  check_sweeps(export_of("", "{ghz} 0 0 {lin} {deg} 0 0 0 0"), 1, "a.s2p");
  check_sweeps(export_of(two +
                             "[Two-Port Data Order] 12_21\n[Reference] 50\n50\n[Begin Information]\n"
                             "[Number of Ports] 9\n[Maker] x\n1 2\n[End Information]\n" +
                             data,
                         "{hz} 0 0 0 0\n{re} {im} 0 0") +
                   "[Noise Data]\n1 2 3 4 5\n[End]\n",
               1, "a.ts");
  check_export_refused(export_of(two + "[Two-Port Data Order] 21\n" + data, row), "12_21 or 21_12", "a.ts");
  check_export_refused(export_of(two + "[Sparse Matrix Mapping]\n" + data, row), "is no keyword", "a.ts");
  check_export_refused(export_of("[Version] 3.0\n", row), "2.0 or 2.1", "a.s2p");
  check_export_refused(export_of("", row) + "# Hz S RI\n", "follows the data", "a.s2p");
  check_export_refused(export_of(two + data, row) + "[Matrix Format] Lower\n", "follows the data", "a.ts");
}

BOOST_AUTO_TEST_CASE(touchstone_half_matrices_and_mixed_modes) {
  const auto head = [](int ports, const std::string& keyword) {
    return fmt::format("[Version] 2.1\n# Hz S RI\n[Number of Ports] {}\n{}\n[Network Data]\n", ports,
                       keyword);
  };
  check_sweeps(export_of(head(3, "[Matrix Format] Lower"), "{hz} 9 9\n{re} {im} 9 9\n{re3} {im3} 9 9 9 9"), 2,
               "a.ts");
  check_sweeps(export_of(head(3, "[Matrix Format] Upper"), "{hz} 9 9 {re} {im} {re3} {im3}\n9 9 9 9\n9 9"), 2,
               "a.ts");
  check_sweeps(export_of(head(3, "[Mixed-Mode Order] S3 S1\nS2"),
                         "{hz} 9 9 {re3} {im3} 9 9\n9 9 9 9 9 9\n9 9 {re} {im} 9 9"),
               2, "a.ts");
  const std::string balanced = "{hz} 9 9 9 9 9 9\n9 9 9 9 {re} {im}\n9 9 9 9 9 9";
  check_sweeps(export_of(head(3, "[Mixed-Mode Order] C1,2 S3 D1,2"), balanced), 1, "a.ts");
  check_sweeps(export_of(head(3, "[Mixed-Mode Order] C2,1 S3 D2,1"), balanced), 1, "a.ts", -1);
  check_export_refused(export_of(head(3, "[Mixed-Mode Order] D1,2 S2 S3"), balanced), "each port once",
                       "a.ts");
  check_export_refused(export_of(head(3, "[Mixed-Mode Order] S1 S2 S4"), balanced), "no mode of these",
                       "a.ts");
  check_export_refused(export_of(head(2, "[Mixed-Mode Order] D1,2 C1,2"), "{hz} 0 0 {re} {im} 0 0 0 0"),
                       "a.ts:4: by [Mixed-Mode Order], ports 1 and 2 are one balanced port", "a.ts");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
