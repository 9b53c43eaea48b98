#include "gpu/device.hpp"

namespace endorange::gpu {

#ifdef ENDORANGE_CUDA
bool has_cuda() { return true; }
#else
bool has_cuda() { return false; }
CudaCensus count_cuda_devices() { return {}; }
std::string cuda_device_uuid(int /*number*/) { return ""; }
std::unique_ptr<Device> make_cuda_device(int /*number*/) { return nullptr; }
#endif

}  // namespace endorange::gpu
