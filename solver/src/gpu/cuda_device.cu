// All that only a GPU can run. Everything goes to the default stream, which keeps the order.

#include <cuda_runtime.h>

#include <stdexcept>

#include "gpu/device.hpp"

namespace endorange::gpu {
namespace {

/// On each multiprocessor. Three leave a thread 80 registers, which suffice only where they are given here.
template <class Work>
constexpr int resident_blocks = 2;
#if __CUDA_ARCH__ == 900
template <int Poles>
constexpr int resident_blocks<StepKernel<Poles>> = Poles <= 2 ? 3 : 2;
#endif

template <class Work>
__global__ void __launch_bounds__(most_block_threads, resident_blocks<Work>)
    run_kernel(const __grid_constant__ Work work) {
  work(Int3{{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.z)}},
       Int3{{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y), static_cast<int>(threadIdx.z)}});
}

dim3 as_dim3(const Int3& size) { return dim3(size[0], size[1], size[2]); }

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int number) : number_(number) {
    select();
    require(cudaGetDeviceProperties(&properties_, number));
    cudaFuncAttributes attributes{};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, run_kernel<ListKernel<ReadPoints>>);
    if (status == cudaSuccess) return;
    throw std::runtime_error(name() + " cannot load this program's kernels: " + cudaGetErrorString(status) +
                             "; it needs -DENDORANGE_CUDA_ARCHITECTURES=" +
                             std::to_string(10 * properties_.major + properties_.minor));
  }

  std::string name() const override { return properties_.name; }

  std::size_t free_bytes() const override {
    select();
    std::size_t free = 0, total = 0;
    require(cudaMemGetInfo(&free, &total));
    return free;
  }

  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    select();
    void* place = nullptr;
    const cudaError_t status = cudaMalloc(&place, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // Or the next launch would seem to have failed.
      return nullptr;
    }
    require(status);
    std::shared_ptr<void> memory(place, cudaFree);
    require(cudaMemset(place, 0, bytes));
    return memory;
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    select();
    require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  }

  void run(const Kernel& kernel) const override {
    select();
    std::visit([](const auto& work) { launch(work); }, kernel);
    require(cudaGetLastError());
  }

 private:
  template <class Work>
  static void launch(const Work& work) {
    const Launch shape = work.launch();
    if (shape.blocks[0] > 0) run_kernel<<<as_dim3(shape.blocks), as_dim3(shape.threads)>>>(work);
  }

  /// CUDA's choice of GPU belongs to the calling thread.
  void select() const { require(cudaSetDevice(number_)); }

  void require(cudaError_t status) const {
    if (status == cudaSuccess) return;
    throw std::runtime_error("GPU " + std::to_string(number_) + ": " + cudaGetErrorString(status));
  }

  int number_;
  cudaDeviceProp properties_{};
};

}  // namespace

CudaCensus count_cuda_devices() {
  int gpus = 0, driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status == cudaSuccess && gpus > 0) return {gpus, "", ""};
  const std::string elsewhere = "run on a node with an NVIDIA GPU, or use --device cpu";
  cudaDriverGetVersion(&driver);
  if (driver == 0) return {0, "this machine has no NVIDIA driver", elsewhere};
  if (status == cudaErrorInsufficientDriver) {
    return {0,
            "the driver is for CUDA " + version_text(driver) + ", and this program was built with CUDA " +
                version_text(CUDART_VERSION),
            "build with a CUDA toolkit that is no newer than the driver, or have the driver updated"};
  }
  return {0, std::string("no GPU can be used: ") + cudaGetErrorString(status),
          "check CUDA_VISIBLE_DEVICES and that the job asks for a GPU; or use --device cpu"};
}

std::string cuda_device_uuid(int number) {
  cudaDeviceProp properties{};
  const cudaError_t status = cudaGetDeviceProperties(&properties, number);
  if (status != cudaSuccess) {
    throw std::runtime_error("cuda:" + std::to_string(number) + ": " + cudaGetErrorString(status));
  }
  return {properties.uuid.bytes, sizeof properties.uuid.bytes};
}

std::unique_ptr<Device> make_cuda_device(int number) { return std::make_unique<CudaDevice>(number); }

}  // namespace endorange::gpu
