# Sourced by the steps that build the C in other ways than the package does. Everything goes under build/ci/.
.ci/need cmake ninja-build
python=$PWD/.venv/bin/python
shopt -s nullglob
known_answers=("${KAT_FOLDER:-../shared/kat}"/luffa*.txt)
# The tests that go through the back ends or call a module, less those whose subject is in Python.
mapfile -t native_tests < <(grep -rlE --include='test_*.py' 'every_backend|backend\.(available|use)|_native' tests |
    grep -vE 'test_(benchmark|kat|main|variant)\.py')

# build NAME [CMAKE OPTION...]: every module, with warnings as errors, in a package of its own.
build() {
    local folder=build/ci/$1
    rm -rf "$folder/site" && mkdir -p "$folder/site"
    cmake -S c_accel -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DLUFFA_WERROR=ON \
        -DPython_EXECUTABLE="$python" "${@:2}" >/dev/null
    NINJA_STATUS='' cmake --build "$folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -- -k 0 |
        sed "/^Building\|^Linking\|^Re-checking\|^ninja: no work/d"
    cp -r luffa "$folder/site/" && cp -r lab analysis evaluation reproduce cli "$folder/site/luffa/"
    cmake --install "$folder" --prefix "$folder/site" >/dev/null
}

# run_python NAME ARGUMENT...: Python on that package. -S and -P keep the editable install and the checkout out of it.
run_python() {
    "$python" -S -P -c "
import runpy, sys, sysconfig
sys.path += ['$PWD/build/ci/$1/site', sysconfig.get_path('purelib', 'venv', {'base': '$PWD/.venv'})]
from luffa._native import cpu
assert '/build/ci/' in cpu.__file__
sys.argv = sys.argv[1:]
runpy.run_module(sys.argv[0], run_name='__main__')" "${@:2}"
}

# link_checker NAME [COMPILER OPTION...]: tools/check_kernels.c on the very objects of that build.
link_checker() {
    find "build/ci/$1/hashing" -name '*.o' ! -name 'module.*' ! -name 'hasher.*' -print0 |
        xargs -0 cc -O2 -Wall -Wextra -Werror -Ic_accel/common -Ic_accel/hashing "${@:2}" \
            -o "build/ci/$1/check" tools/check_kernels.c
}

# vectors [FILE...]: the checker's input.
vectors() { "$python" tools/write_vectors.py "$@"; }
