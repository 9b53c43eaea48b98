# Settings that every target of the project shares.
function(endorange_configure_target target)
  # Contraction is off so that results do not depend on how the compiler inlined an expression.
  # Without errno, loops that take roots are vectorised.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -fno-math-errno
                                           $<$<BOOL:${ENDORANGE_WERROR}>:-Werror>)
endfunction()

# One folder, one library. Only include/ is visible to others, so a wrong dependency fails to build.
function(endorange_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
  add_library(endorange_${name} STATIC ${sources} ${headers})
  add_library(endorange::${name} ALIAS endorange_${name})
  target_include_directories(endorange_${name} PUBLIC include PRIVATE src)
  target_link_libraries(endorange_${name} PUBLIC ${module_PUBLIC} PRIVATE ${module_PRIVATE})
  set_target_properties(endorange_${name} PROPERTIES LINKER_LANGUAGE CXX)
  endorange_configure_target(endorange_${name})
endfunction()

# Lets `target` say `#include "NAME.inc"`, for the text of the file NAME as a string literal.
function(endorange_embed_text target file)
  get_filename_component(name ${file} NAME)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
