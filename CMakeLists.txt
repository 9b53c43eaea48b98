cmake_minimum_required(VERSION 3.22)
if(POLICY CMP0177)
  cmake_policy(SET CMP0177 NEW)  # "./" in a destination means nothing.
endif()
# C is enabled only because FindHDF5 needs it.
project(endorange VERSION 0.2.0 LANGUAGES C CXX)

option(ENDORANGE_CUDA "Build the back end for NVIDIA GPUs" OFF)
option(ENDORANGE_MPI "Let MPI ranks share a sweep or one simulation" OFF)
option(ENDORANGE_PYTHON_PACKAGE "Build the Python package, in python/ of the build folder" OFF)
option(ENDORANGE_TESTS "Build the tests" OFF)
option(ENDORANGE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Libraries from a conda environment or a site's modules must still be found after installing.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

set(ENDORANGE_MODULES support solver phantoms postproc simulation ranging localization report nlos study)
foreach(folder ${ENDORANGE_MODULES} cli)
  add_subdirectory(${folder})
endforeach()
if(ENDORANGE_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
include(cmake/install.cmake)

if(ENDORANGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
