# Only configured, to see which host compiler cuda.cmake gives to nvcc.
cmake_minimum_required(VERSION 3.22)
project(host_compiler LANGUAGES CXX)
include(${CMAKE_CURRENT_SOURCE_DIR}/../../../cmake/cuda.cmake)
add_library(kernels STATIC)
set_target_properties(kernels PROPERTIES LINKER_LANGUAGE CXX)
endorange_add_cuda_source(kernels ${CMAKE_CURRENT_SOURCE_DIR}/../../../solver/src/gpu/cuda_device.cu)
