# Sourced by the other scripts: makes each environment under .envs/ once, and again if it is stale.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# ensure NAME: run make_NAME FOLDER unless it has succeeded since the recipe last changed.
ensure() {
    local folder="$root/.envs/$1" recipe
    recipe=$(cat "$root/setup.cfg" "$root/.python-version" "$root/bin/environments.sh" | cksum)
    if [ "$(cat "$folder/recipe" 2>/dev/null)" != "$recipe" ]; then
        echo "Setting up $folder" >&2
        rm -rf "$folder"
        "make_$1" "$folder" >&2
        echo "$recipe" > "$folder/recipe"
    fi
}

# Not python3, which may be newer than the libraries' builds: h5py has none for 3.15.
make_venv() {
    local python
    python="python$(cat "$root/.python-version")"
    if ! command -v "$python" > /dev/null; then
        echo "mitodix: $python is needed, and is not on the PATH" >&2
        exit 1
    fi
    "$python" -m venv "$1"
}

# What the main job needs. launch.py adds the extras.
make_run() {
    make_venv "$1"
    "$1/bin/python" -m pip install --quiet --editable "$root"
    "$1/bin/python" -m compileall -q "$root/mitodix_core"  # as pip does for a plain install
}

make_test() {
    make_venv "$1"
    "$1/bin/python" -m pip install --quiet --editable "$root[test,lint]"
}

conda_tool() {
    command -v micromamba || command -v mamba || command -v conda
}

conda_create() {
    "$(conda_tool)" create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# The last Python that the CZI reader has a build for.
make_czi() {
    conda_create "$1" python=3.13 pip
    "$1/bin/python" -m pip install --quiet pytest --editable "$root[formats]"
}

# What the CellProfiler 4.2.8 app is frozen at.
app_pins=(numpy==1.23.1 scipy==1.9.0 scikit-image==0.18.3 scikit-learn==0.24.2 matplotlib==3.1.3)

make_frozen() {
    conda_create "$1" python=3.8 pip
    "$1/bin/python" -m pip install --quiet "${app_pins[@]}" pytest --editable "$root"
}

# CellProfiler itself on those versions, with no numba or pandas, as in the app.
make_cellprofiler() {
    conda_create "$1" python=3.8 pip
    local install=("$1/bin/python" -m pip install --quiet)
    "${install[@]}" "${app_pins[@]}" 'cython<3' 'setuptools<80' wheel
    "${install[@]}" --no-build-isolation python-javabridge==4.0.5
    "${install[@]}" "${app_pins[@]}" cellprofiler-core==4.2.8.1 'tifffile<2022.4.22' 'inflect<7' \
        Jinja2 mahotas sentry-sdk==0.18.0 requests mysqlclient==1.4.6
    "${install[@]}" --no-deps cellprofiler==4.2.8.1
}

host_packages=(gcc default-libmysqlclient-dev default-jdk imagej jython xvfb xauth chromium chromium-driver)

# ImageJ, the browser and what CellProfiler builds with. Fails unless they are there at the end.
ensure_host_packages() {
    command -v apt-get > /dev/null || return 1
    dpkg --status "${host_packages[@]}" > /dev/null 2>&1 && return
    [ "$(id -u)" = 0 ] || return 1
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq "${host_packages[@]}" >&2
}
