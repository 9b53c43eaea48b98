#!/usr/bin/env bash
# conda_forge.sh ENVIRONMENT BUILD [CMAKE_OPTION...]
# Follows the manual's route without root, with the tests added: makes the environment of environment.yml in the
# folder ENVIRONMENT unless it is there, builds this checkout in BUILD, runs all tests, and installs.
# It needs micromamba. A Mustache header that the machine has already is used in place of the download.
set -eo pipefail

environment=$(realpath -m "${1:?give a folder for the environment}")
build=$(realpath -m "${2:?give a folder for the build}")
shift 2
cd "$(dirname "$0")/../.."

[[ -d $environment/conda-meta ]] || micromamba create --yes --prefix "$environment" --file environment.yml
eval "$(micromamba shell hook --shell bash)"
micromamba activate "$environment"

mustache=include/kainjow/mustache.hpp
if [[ -f /usr/$mustache ]]; then
  install -D --preserve-timestamps --mode 644 "/usr/$mustache" "$CONDA_PREFIX/$mustache"
elif [[ ! -f $CONDA_PREFIX/$mustache ]]; then
  curl --fail --create-dirs -Lo "$CONDA_PREFIX/$mustache" https://raw.githubusercontent.com/kainjow/Mustache/v4.1/mustache.hpp
fi

cmake --preset test -B "$build" -DENDORANGE_MPI=ON -DCMAKE_PREFIX_PATH="$CONDA_PREFIX" "$@"
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
OMP_WAIT_POLICY=passive ctest --test-dir "$build" --parallel 2 --output-on-failure
cmake --install "$build" --prefix "$build/installed"
env -i "$build/installed/bin/endorange" --version
