#!/bin/sh
#SBATCH --job-name=tracemend
#SBATCH --output=tracemend-%A-%a.out
#SBATCH --cpus-per-task=4
#
# Runs "tracemend batch" as an array of N tasks, numbered from 0:
#
#   sbatch --array=0-7 batch.sbatch 8 logs/ -o traces
#
# Submit a task that was killed again with the same N:
#
#   sbatch --array=3 batch.sbatch 8 logs/ -o traces
#
# N is an argument because Slurm's own count is 1 in that second case.
# Set TRACEMEND to the command's path if it is not on the PATH.
set -eu

shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array}/${1:?the first argument is the number of tasks}
shift
exec "${TRACEMEND:-tracemend}" batch --shard "$shard" --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
