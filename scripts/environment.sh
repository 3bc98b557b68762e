# Sourced by the other scripts, with $extras set. It makes .venv on first use, installs again when
# pyproject.toml changes, and puts the environment first on PATH. PDEBENCH_VENV names another place.
root=$(cd "$(dirname "$0")/.." && pwd)
venv=${PDEBENCH_VENV:-$root/.venv}

is_supported() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null
}

supported_python() {
    for candidate in ${PYTHON:+"$PYTHON"} python3 python3.15 python; do
        if is_supported "$candidate"; then
            echo "$candidate"
            return
        fi
    done
    echo "pdebench needs Python 3.15 or newer. Put it on PATH, or name it in PYTHON." >&2
    return 1
}

if [ ! -x "$venv/bin/pip" ]; then
    python=$(supported_python)
    "$python" -m venv "$venv" >&2
elif ! is_supported "$venv/bin/python"; then
    echo "$venv has a Python older than 3.15. Delete it, and run this again." >&2
    exit 1
fi
# The stamp holds the checkout's path too, since an editable install points at it.
stamp=$(echo "$root" && cat "$root/pyproject.toml")
if [ "$stamp" != "$(cat "$venv/installed-$extras" 2>/dev/null)" ]; then
    echo "Installing pdebench into $venv; this happens once." >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root[$extras]" >&2
    printf '%s\n' "$stamp" >"$venv/installed-$extras"
fi
export PATH="$venv/bin:$PATH"
