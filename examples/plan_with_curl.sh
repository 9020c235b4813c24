#!/bin/sh
# Upload a pilot, wait for the plan, and save its report. Usage: plan_with_curl.sh [URL]
set -eu
url=${1:-http://localhost:8000}

# The Location header names the job; Prefer holds the reply until the job has ended.
job=$(curl --silent --show-error --fail-with-body --output job.json --write-out '%header{location}' \
    -H 'Prefer: wait=60' \
    -F "file=@\"$(dirname "$0")/digits.csv\"" -F target_error=0.01 \
    "$url/v1/jobs/learning-curve/upload")

curl --silent --show-error --fail --output report.html "$url$job/report.html"
echo "The job is in job.json, and its report in report.html."
