#!/bin/bash
# A night of fuzzing as a Slurm job array, with a merge that waits for it:
#
#   sbatch --array=0-99 clfuzz.sbatch DIR [FLAGS OF clfuzz fuzz]
#
# DIR is a directory that every node sees. The bugs end up in DIR/clfuzz.db,
# and the night's shards and summary in DIR/JOB. Without --for, the shards
# run until the time limit. CLFUZZ names the binary, if it is not on PATH.
#
#SBATCH --job-name=clfuzz
#SBATCH --array=0-9
#SBATCH --time=8:00:00
set -euo pipefail
clfuzz=${CLFUZZ:-clfuzz}

if [ "${1-}" = --merge ]; then
	db=$2/clfuzz.db night=$2/$3
	# One bad shard fails the job, but only after the rest are merged and summed up.
	status=0
	"$clfuzz" merge --db "$db" "$night"/shard-*.db || status=$?
	"$clfuzz" summary --db "$db" --since "$4" --markdown --post >"$night/summary.md"
	exit "$status"
fi

dir=$(realpath -m "${1:?give the directory for the stores}")
shift
night=$dir/$SLURM_ARRAY_JOB_ID
mkdir -p "$night"

# The first task to start submits the merge, which runs however the shards end.
if mkdir "$night/merge" 2>/dev/null; then
	sbatch --job-name=clfuzz-merge --array=0 --time=1:00:00 --dependency="afterany:$SLURM_ARRAY_JOB_ID" \
		--partition="$SLURM_JOB_PARTITION" ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} --output="$night/merge/log" \
		"$0" --merge "$dir" "$SLURM_ARRAY_JOB_ID" "$(date -u -d '1 minute ago' +%FT%TZ)" ||
		echo "Could not submit the merge. Afterwards, run: $clfuzz merge --db $dir/clfuzz.db $night/shard-*.db" >&2
fi

# Bugs from earlier nights are neither reduced nor counted again.
if [ -e "$dir/clfuzz.db" ]; then
	set -- --known "$dir/clfuzz.db" "$@"
fi

# The seed and the shard come from Slurm's variables. With exec, Slurm's SIGTERM reaches clfuzz itself.
exec "$clfuzz" fuzz --db "$night/shard-$SLURM_ARRAY_TASK_ID.db" --jobs "${SLURM_CPUS_ON_NODE:-1}" "$@"
