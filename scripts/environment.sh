# Sourced by the other scripts, with $extras set. It makes .venv on first use, installs again when
# pyproject.toml changes, and puts the environment first on PATH. PDEBENCH_VENV names another place.
root=$(cd "$(dirname "$0")/.." && pwd)
venv=${PDEBENCH_VENV:-$root/.venv}

supported_python() {
    for candidate in ${PYTHON:+"$PYTHON"} python3 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "pdebench needs Python 3.11, 3.12 or 3.13. Put one on PATH, or name it in PYTHON." >&2
    return 1
}

if [ ! -x "$venv/bin/pip" ]; then
    python=$(supported_python)
    "$python" -m venv "$venv" >&2
fi
# The stamp holds the checkout's path too, since an editable install points at it.
stamp=$(echo "$root" && cat "$root/pyproject.toml")
if [ "$stamp" != "$(cat "$venv/installed-$extras" 2>/dev/null)" ]; then
    echo "Installing pdebench into $venv; this happens once." >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root[$extras]" >&2
    printf '%s\n' "$stamp" >"$venv/installed-$extras"
fi
export PATH="$venv/bin:$PATH"
