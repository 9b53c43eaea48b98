endorange_module(support
  PUBLIC fmt::fmt Boost::headers
  PRIVATE OpenMP::OpenMP_CXX ZLIB::ZLIB Eigen3::Eigen HDF5::HDF5 PkgConfig::fftw PkgConfig::utf8proc)
set_source_files_properties(src/version.cpp PROPERTIES COMPILE_DEFINITIONS ENDORANGE_VERSION="${PROJECT_VERSION}")

# Only this file changes with ENDORANGE_MPI, so a build folder switches in seconds.
set(transport src/ranks/mpi_transport.cpp)
set_source_files_properties(${transport} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(ENDORANGE_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  set_source_files_properties(${transport} PROPERTIES
    COMPILE_DEFINITIONS "ENDORANGE_MPI;OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX;${MPI_C_COMPILE_DEFINITIONS}"
    COMPILE_OPTIONS "${MPI_C_COMPILE_OPTIONS}")
  foreach(folder ${MPI_C_INCLUDE_DIRS})
    set_property(SOURCE ${transport} APPEND PROPERTY COMPILE_OPTIONS -isystem${folder})
  endforeach()
  target_link_libraries(endorange_support INTERFACE $<LINK_ONLY:MPI::MPI_C>)
  set_target_properties(MPI::MPI_C PROPERTIES IMPORTED_GLOBAL ON)
endif()
