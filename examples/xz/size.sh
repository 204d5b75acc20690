#!/usr/bin/env bash
# size.sh FILE OPTIONS: prints the bytes that xz makes of the file.
set -euo pipefail # or else a failing xz would score 0 bytes
xz --stdout --lzma2="dict=1MiB,$2" "$1" | wc -c
