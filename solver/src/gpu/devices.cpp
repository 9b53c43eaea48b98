#include "endorange/solver/devices.hpp"

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <optional>

#include "endorange/support/errors.hpp"
#include "gpu/device_array.hpp"

namespace endorange {
namespace {

constexpr int emulated_devices = 2;

struct DeviceChoice {
  std::string kind;
  std::optional<int> number;
};

DeviceChoice parse_device(const std::string& text) {
  const std::size_t colon = text.find(':');
  DeviceChoice choice{text.substr(0, colon), {}};
  bool is_known = text == "cpu" || choice.kind == "cuda" || choice.kind == "emulated";
  if (colon != std::string::npos) {
    const char* const end = text.data() + text.size();
    const auto result = std::from_chars(text.data() + colon + 1, end, choice.number.emplace(-1));
    is_known = is_known && result.ptr == end && *choice.number >= 0;
  }
  if (!is_known) {
    throw InputError("--device " + text, "there is no such kind of device",
                     "use cpu; cuda, for all GPUs of the machine; or cuda:N, counting from 0");
  }
  if (choice.kind == "cuda" && !gpu::has_cuda()) {
    throw InputError("--device " + text, "this program was built without CUDA",
                     "use --device cpu, or build with -DENDORANGE_CUDA=ON");
  }
  return choice;
}

}  // namespace

void check_device_choice(const std::string& choice) { parse_device(choice); }

std::vector<std::string> list_devices(const std::string& choice) {
  const auto [kind, wanted] = parse_device(choice);
  if (kind == "cpu") return {kind};
  const gpu::CudaCensus census =
      kind == "cuda" ? gpu::count_cuda_devices() : gpu::CudaCensus{emulated_devices, "", ""};
  if (census.gpus == 0) throw InputError("--device " + choice, census.problem, census.remedy);
  if (wanted >= census.gpus) {
    throw InputError("--device " + choice, fmt::format("the last GPU here is number {}", census.gpus - 1),
                     fmt::format("use a number up to that, or just {} for all", kind));
  }
  std::vector<std::string> devices;
  for (int number = 0; number < census.gpus; ++number) {
    if (number == wanted.value_or(number)) devices.push_back(fmt::format("{}:{}", kind, number));
  }
  return devices;
}

std::unique_ptr<gpu::Device> gpu::open_device(const std::string& name) {
  const auto [kind, number] = parse_device(list_devices(name).front());
  try {
    return kind == "cuda" ? make_cuda_device(number.value()) : make_emulated_device(number.value());
  } catch (const std::runtime_error& error) {
    throw InputError("--device " + name, error.what(), "choose another GPU with cuda:N, or use --device cpu");
  }
}

std::string gpu_identity(const std::string& device) {
  const auto [kind, number] = parse_device(device);
  if (kind != "cuda") return device;
  std::string digits;
  for (const unsigned char byte : gpu::cuda_device_uuid(number.value()))
    digits += fmt::format("{:02x}", byte);
  return digits;
}

GpuFacts gpu_facts(const std::string& device) {
  const auto opened = gpu::open_device(device);
  return {opened->name(), static_cast<double>(opened->free_bytes())};
}

double gpu_memory_bytes(const Index3& shape, double cpu_bytes) {
  // Its rows have more padding, and it has a second copy of the fields and of the PML's memory for H.
  constexpr double bytes_more_per_cell = sizeof(float) * (gpu::components + 1);
  const double row = gpu::Layout::row_blocks_for(shape[0]) * gpu::warp;
  const double padding = std::max(1.0, row / (shape[0] + gpu::warp / 2.0));
  return padding * cpu_bytes + bytes_more_per_cell * row * (shape[1] + 1) * (shape[2] + 2);
}

double gpu_copy_bytes_per_s(const std::string& device) {
  constexpr int copies = 20;
  const auto opened = gpu::open_device(device);
  // Far more than any cache of a real one.
  const std::size_t bytes = device.starts_with("cuda") ? 1U << 30U : 1U << 20U;
  const gpu::DeviceArray<char> from(*opened, bytes), to(*opened, bytes);
  const auto copy = [&](int times) {
    for (; times > 0; --times) opened->copy(to.data(), from.data(), bytes);
    static_cast<void>(to.download(0, 1));
    return std::chrono::steady_clock::now();
  };
  const auto start = copy(1);
  return 2.0 * copies * static_cast<double>(bytes) /
         std::chrono::duration<double>(copy(copies) - start).count();
}

}  // namespace endorange
