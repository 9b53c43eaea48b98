endorange_module(solver PUBLIC endorange::support PRIVATE OpenMP::OpenMP_CXX PkgConfig::highway Boost::headers Eigen3::Eigen)

# Highway has this file include itself.
set_source_files_properties(src/cpu/row_kernel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O3)

# Only this file changes with ENDORANGE_CUDA, so a build folder switches in seconds.
set_source_files_properties(src/gpu/cuda_option.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(ENDORANGE_CUDA)
  include(${PROJECT_SOURCE_DIR}/cmake/cuda.cmake)
  set_source_files_properties(src/gpu/cuda_option.cpp PROPERTIES COMPILE_DEFINITIONS ENDORANGE_CUDA)
  endorange_add_cuda_source(endorange_solver ${CMAKE_CURRENT_SOURCE_DIR}/src/gpu/cuda_device.cu)
endif()
