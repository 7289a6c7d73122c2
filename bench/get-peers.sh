#!/usr/bin/env bash
# Installs the programs that tallygram is compared with, on Debian or Ubuntu (it uses apt-get).
# Afterwards DIR/bin has KenLM's lmplz, build_binary and query, and a python with scikit-learn;
# fasttext is on the path.
set -euo pipefail
dir=$(realpath -m "${1:?usage: get-peers.sh DIR}")
[[ -f $dir/.complete ]] && exit 0

as_root() { if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi; }
as_root apt-get update -qq
# Debian's fastText, because PyPI's builds often stop with "Encountered NaN" on one thread.
as_root apt-get install -y -qq --no-install-recommends fasttext cmake g++ make zlib1g-dev libbz2-dev \
  liblzma-dev libboost-{program-options,system,thread,test}-dev >/dev/null

python3 -m venv "$dir"
"$dir/bin/pip" install -q scikit-learn

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$dir/bin/pip" download -q --no-deps --no-binary kenlm -d "$work" kenlm==0.3.0
tar -xf "$work/kenlm-0.3.0.tar.gz" -C "$work"
cmake -S "$work/kenlm-0.3.0" -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS=-w >/dev/null
cmake --build "$work/build" -j "$(nproc)" --target lmplz build_binary query >/dev/null
cp "$work"/build/bin/{lmplz,build_binary,query} "$dir/bin/"
touch "$dir/.complete"
