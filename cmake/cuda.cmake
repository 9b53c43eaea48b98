# nvcc is called directly for the one file that needs it. As a language of the project it would have to be
# enabled by every program that links the installed library, and clang-tidy would be given the file.
set(ENDORANGE_CUDA_ARCHITECTURES "80;90" CACHE STRING "Compute capabilities; the last also serves later GPUs")
find_package(CUDAToolkit 11.7 REQUIRED)

# nvcc refuses a compiler that is newer than itself. These are CMake's own two ways of naming another.
if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
  set(CMAKE_CUDA_HOST_COMPILER $ENV{CUDAHOSTCXX} CACHE FILEPATH "nvcc's host compiler" FORCE)
endif()

function(endorange_add_cuda_source target source)
  set(host_compiler ${CMAKE_CXX_COMPILER})
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  # No contraction and no denormals, as on the CPU, so that the traces are the same.
  set(flags -std=c++17 -O3 --fmad=false -ftz=true -ccbin ${host_compiler} -Xcompiler=-fPIC,-Wall,-Wextra
            -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
  if(ENDORANGE_WERROR)
    list(APPEND flags -Werror=all-warnings -Xptxas=--warning-as-error)
  endif()
  foreach(architecture ${ENDORANGE_CUDA_ARCHITECTURES})
    list(APPEND flags -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  list(GET ENDORANGE_CUDA_ARCHITECTURES -1 newest)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}_cuda.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${flags} -gencode=arch=compute_${newest},code=compute_${newest}
            -I${PROJECT_SOURCE_DIR}/solver/src -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    VERBATIM)
  target_sources(${target} PRIVATE ${object})
  target_link_libraries(${target} PRIVATE ${CUDA_cudart_static_LIBRARY} ${CMAKE_DL_LIBS} rt)
endfunction()
