# Tries the wheels in dist/ on the README's first example. ./dev sources this.

task_bare() (
  compgen -G 'dist/*.whl' >/dev/null || {
    echo "There are no wheels in dist/: run ./dev package first." >&2
    exit 1
  }
  need debootstrap python3-venv xz-utils
  create_environment python3.14 python=3.14 pip
  local root
  root=$(mktemp -d)
  trap '"${as_root[@]}" rm -rf --one-file-system "$root"' EXIT
  mkdir "$root"/{oldest,newest}
  sed -n '/^seq /,/^rotund tune/p' README.md >"$root/example.sh"
  cp -r dist "$root/wheels"
  local try='"$0" -m venv env && env/bin/pip install -q "$@" &&
    PATH=$PWD/env/bin:$PATH sh -e ../example.sh | grep ^Confirmed'

  echo "Python 3.14:"
  (cd "$root/newest" && sh -c "$try" "$conda_root/python3.14/bin/python" ../wheels/*abi3*.whl)

  echo "Python 3.11, in a Debian 12 without a compiler:"
  python3 -m venv "$root/fetcher"
  "$root/fetcher/bin/pip" download -q --only-binary :all: --python-version 3.11 -d "$root/wheels" numpy
  "${as_root[@]}" debootstrap --variant=minbase --include=python3-venv,xz-utils bookworm "$root" >/dev/null
  "${as_root[@]}" chroot "$root" env -C /oldest sh -c "$try" python3 --no-index -f /wheels rotund
)
