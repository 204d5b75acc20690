# Builds with conda-forge's compilers and libraries. ./dev sources this.

conda_root=$PWD/build-conda
# What conda-forge lacks, and Debian has as files that need no compiling.
conda_borrowed=(libjs-chart.js liblbfgspp-dev librandom123-dev)

# create_environment NAME ARGUMENT...
create_environment() {
  command -v micromamba >/dev/null || {
    echo "This task needs micromamba: https://mamba.readthedocs.io" >&2
    exit 1
  }
  [[ -d $conda_root/$1/conda-meta ]] ||
    micromamba create -qy -r "$conda_root" -p "$conda_root/$1" --override-channels -c conda-forge "${@:2}"
}

# Makes the compiler and the libraries of packaging/NAME.yml this shell's own.
enter_environment() {
  need ccache cmake dpkg-dev ninja-build "${conda_borrowed[@]}"
  create_environment "$1" -f "packaging/$1.yml"
  prefix=$conda_root/$1
  export CC=$prefix/bin/x86_64-conda-linux-gnu-cc CXX=$prefix/bin/x86_64-conda-linux-gnu-c++
  export CMAKE_PREFIX_PATH=$prefix PATH=$prefix/bin:$PATH
  export LDFLAGS="-Wl,-rpath,$prefix/lib -Wl,-rpath-link,$prefix/lib"
  # Copies, so that the rest of /usr/include stays out of sight.
  cp -rLu /usr/include/{Random123,LBFGS*} "$prefix/include"
  [[ -e $prefix/lib/libcsv.so ]] || build_libcsv
}

# Unpacks a source package of Debian, and prints its folder.
debian_source() (
  mkdir -p "$conda_root/sources/lists/partial" && cd "$conda_root/sources"
  if [[ ! -d $1 ]]; then
    cat /etc/apt/sources.list 2>/dev/null | sed -n 's/^deb /deb-src /p' >source.list
    cat /etc/apt/sources.list.d/debian.sources 2>/dev/null | sed 's/^Types:.*/Types: deb-src/' >source.sources
    local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD"
      -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
    { "${apt[@]}" update && "${apt[@]}" source --download-only "$1" && dpkg-source -x "$1"_*.dsc "$1"; } >/dev/null
  fi
  echo "$PWD/$1"
)

# A shared library, since users may replace one that is under the LGPL.
build_libcsv() {
  local source
  source=$(debian_source libcsv)
  cp "$source/csv.h" "$prefix/include"
  "$CC" -O2 -shared -fPIC -Wl,-soname,libcsv.so.3 "$source/libcsv.c" -o "$prefix/lib/libcsv.so.3"
  ln -s libcsv.so.3 "$prefix/lib/libcsv.so"
}

# build_static SOURCE_PACKAGE CMAKE_ARGUMENT...
build_static() {
  local source
  source=$(debian_source "$1")
  cmake -GNinja -S "$source" -B "$source/built" -Wno-dev -DCMAKE_BUILD_TYPE=Release \
    -DBUILD_SHARED_LIBS=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_INSTALL_PREFIX="$prefix" "${@:2}" >/dev/null 2>&1
  compile "$source/built" install >/dev/null
}

task_conda() (
  need postgresql
  enter_environment newest
  cmake --preset release -B "$conda_root/build-newest" -DROTUND_TESTS=ON >/dev/null
  compile "$conda_root/build-newest" rotund_cli rotund_tests
  ctest --test-dir "$conda_root/build-newest" --output-on-failure
)

# One wheel for Python 3.11, and one on the stable ABI for all later ones.
build_wheels() (
  enter_environment wheel
  build_static fmtlib -DFMT_{DOC,TEST}=OFF
  build_static highway -DBUILD_TESTING=OFF -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
  cp -ru "$(debian_source highway)/hwy/contrib" "$prefix/include/hwy"  # we use only its headers
  build_static onetbb -DTBB_{STRICT,TEST}=OFF -DTBB{MALLOC_BUILD,_ENABLE_IPO}=OFF \
    -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON
  LDFLAGS+=" -static-libstdc++ -Wl,--as-needed"
  export PATH=$PWD/.venv/bin:$PATH
  local version plain=$conda_root/plain repaired=$conda_root/repaired
  rm -rf "$plain" "$repaired"
  # Without precompiled headers, ccache gives the second wheel the objects of the first.
  for version in 3.11 3.12; do
    create_environment "python$version" "python=$version" pip
    "$conda_root/python$version/bin/python" -m pip wheel -q --no-deps -w "$plain" . \
      -Cbuild-dir="$conda_root/build-wheel" -Ccmake.define.CMAKE_DISABLE_PRECOMPILE_HEADERS=ON
  done
  LD_LIBRARY_PATH=$prefix/lib auditwheel repair --plat manylinux_2_28_x86_64 --only-plat \
    -w "$repaired" "$plain"/*.whl
  python packaging/notices.py "$prefix" dist "$repaired"/*.whl
)
