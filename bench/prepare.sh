# Sourced by `run` and `check`: takes the data folder off the arguments, installs the peers, and
# builds tallygram, unless TALLYGRAM names a program and `python/` has its native module already.
bench=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
[[ -d ${1:-} ]] || { echo "usage: $0 DATA ...; bench/data/fetch_data.py DATA builds the folder" >&2; exit 2; }
BENCH_DATA=$(realpath "$1")
shift
BENCH_WORK=$(realpath -m "${BENCH_WORK:-$bench/work}")
"$bench/get-peers.sh" "$BENCH_WORK/peers"
if [[ -z ${TALLYGRAM:-} ]]; then
  cargo build --release --locked --manifest-path "$bench/../Cargo.toml"
  "$BENCH_WORK/peers/bin/pip" install -q maturin
  (cd "$bench/.." && VIRTUAL_ENV=$BENCH_WORK/peers "$BENCH_WORK/peers/bin/maturin" develop -q --release --locked)
  TALLYGRAM=${CARGO_TARGET_DIR:-$bench/../target}/release/tallygram
fi
TALLYGRAM=$(realpath "$TALLYGRAM")
export BENCH_DATA BENCH_WORK TALLYGRAM PYTHONPATH=$bench:$bench/../python
python=$BENCH_WORK/peers/bin/python
