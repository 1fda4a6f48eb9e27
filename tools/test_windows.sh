#!/usr/bin/env bash
# Runs the core's tests with the Windows builds of Python and of every dependency, under Wine.
#
#   tools/test_windows.sh [PYTEST ARGUMENTS...]
#
# Needs Python, micromamba and, on Debian: apt-get install --no-install-recommends wine wine64 locales
# It imitates a Chinese Windows 10 (code page 936), and the tests' files lie in a folder with a Chinese name.
# Downloads are kept in $GPR_WINE_DIR. Wine does not copy Windows' file locks in every detail.
set -euo pipefail
cd "$(dirname "$0")/.."

work=${GPR_WINE_DIR:-$PWD/work_dirs/wine}
version=3.12
mkdir -p "$work/locales"

[ -f "$work/py/python.exe" ] ||
    micromamba create -y -q -p "$work/py" --platform win-64 -c conda-forge "python=$version"

rm -rf "$work/wheel"
python3 -m pip wheel -q --no-deps -w "$work/wheel" .
install=(python3 -m pip install -q --upgrade --no-compile --target "$work/py/Lib/site-packages"
    --platform win_amd64 --python-version "$version" --only-binary=:all:)
if cmp -s pyproject.toml "$work/installed.toml"; then
    "${install[@]}" --no-deps "$work"/wheel/*.whl
else
    # pip judges markers by this machine, so what only Windows needs is named. Wine 8 cannot load newer pydantic.
    "${install[@]}" "$(echo "$work"/wheel/*.whl)[maps]" colorama tzdata pydantic==2.7.0 pytest hypothesis segyio
    cp pyproject.toml "$work/installed.toml"
fi

# Wine 8 lacks CopyFile2. Without it, shutil copies as it does on other systems.
echo 'import _winapi; del _winapi.CopyFile2' >"$work/py/Lib/site-packages/sitecustomize.py"

[ -d "$work/locales/zh_CN.UTF-8" ] || localedef -i zh_CN -f UTF-8 "$work/locales/zh_CN.UTF-8"
export LOCPATH=$work/locales WINEPREFIX=$work/prefix WINEDEBUG=-all
wine() { env LC_ALL=zh_CN.UTF-8 wine "$@" </dev/null; }
trap 'wineserver -k || true' EXIT
if [ ! -d "$WINEPREFIX" ]; then
    WINEDLLOVERRIDES="mscoree=;mshtml=" wine wineboot -i
    wine winecfg -v win10
fi
# Wine 8's WMI aborts, so it is off.
export WINEDLLOVERRIDES="mscoree=;mshtml=;wbemprox=;ucrtbase=n,b"
WINEPATH="$(wine winepath -w "$work/py");$(wine winepath -w "$work/py/Library/bin")"
export WINEPATH
unset PYTHONPATH

# All but those that need the `train` extra.
core=(tests/{acceptance,analysis,io,lining,processing,report,retest,review,simulate,survey,utils,view}
    tests/test_pipeline.py)
wine "$work/py/python.exe" -m pytest -p no:cacheprovider --basetemp 'C:\隧道 检测' "${@:-${core[@]}}" 2>&1 |
    python3 -uc 'import sys; sys.stdin.reconfigure(encoding="gb18030", errors="replace"); sys.stdout.writelines(sys.stdin)'
