#!/usr/bin/env bash
# Writes the KenLM files in models/, with build_binary from the folder given (bench/get-peers.sh builds it).
set -euo pipefail
kenlm=$(realpath "${1:?usage: make.sh KENLM_BIN_DIR}")
cd "$(dirname "$0")/models"
for structure in probing trie; do
  "$kenlm/build_binary" "$structure" two-end-markers.arpa "two-end-markers.$structure"
done
"$kenlm/build_binary" trie repeated-words.arpa repeated-words.trie
