add_executable(gpu_check gpu_check.cpp)
target_include_directories(gpu_check PRIVATE ../solver)
target_link_libraries(gpu_check PRIVATE endorange::solver OpenMP::OpenMP_CXX)
endorange_configure_target(gpu_check)
add_test(NAME gpu_kernels_on_host COMMAND gpu_check emulated compare)

if(NOT ENDORANGE_CUDA)
  return()
endif()
add_test(NAME gpu COMMAND gpu_check cuda compare)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME nvcc_host_compiler
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/host_compiler host_compiler
                 --build-generator Ninja --build-target help
                 --build-options -DCMAKE_CUDA_HOST_COMPILER=/other/g++
                 --test-command grep -F "ccbin /other/g++" build.ninja)

# The same with only the C library left to the machine, which the NVIDIA driver needs as a shared one. The
# modules are compiled again file by file, so that the linker can leave out all that uses HDF5 or FFTW.
add_library(solver_parts STATIC EXCLUDE_FROM_ALL processor_targets.cpp)
foreach(module solver support)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${module}/src/*.cpp)
  target_sources(solver_parts PRIVATE ${sources})
  target_include_directories(solver_parts PUBLIC $<TARGET_PROPERTY:endorange_${module},INCLUDE_DIRECTORIES>)
endforeach()
target_compile_definitions(solver_parts PRIVATE ENDORANGE_CUDA)
target_compile_options(solver_parts PUBLIC ${OpenMP_CXX_FLAGS})
target_link_libraries(solver_parts PUBLIC fmt::fmt-header-only -l:libgomp.a -static-libstdc++ -static-libgcc)
endorange_add_cuda_source(solver_parts ${PROJECT_SOURCE_DIR}/solver/src/gpu/cuda_device.cu)

add_executable(gpu_check_static EXCLUDE_FROM_ALL gpu_check.cpp)
target_include_directories(gpu_check_static PRIVATE ../solver)
target_link_libraries(gpu_check_static PRIVATE solver_parts)
foreach(target solver_parts gpu_check_static)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  endorange_configure_target(${target})
endforeach()
