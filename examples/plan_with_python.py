"""Upload a pilot, follow its job, and save the chart. Usage: python plan_with_python.py [URL]"""

import sys
from pathlib import Path

import httpx

url = sys.argv[1] if len(sys.argv) > 1 else "http://localhost:8000"

with httpx.Client(base_url=url, timeout=60) as service, Path(__file__).with_name("digits.csv").open("rb") as pilot:
    reply = service.post("/v1/jobs/learning-curve/upload", files={"file": pilot}, data={"target_error": 0.01})
    if reply.is_error:
        sys.exit(reply.json()["detail"])

    job = reply.json()
    while job["status"] in ("queued", "running"):
        job = service.get(f"/v1/jobs/{job['id']}", headers={"Prefer": "wait=30"}).raise_for_status().json()
    if job["status"] != "succeeded":
        sys.exit(f"The job {job['status']}: {job['error']}")

    print(job["result"]["summary"])
    for point in job["result"]["forecast"]:
        print(f"{point['size']:>7,} rows: {point['error']:.2%} ({point['low']:.2%} to {point['high']:.2%})")
    Path("chart.png").write_bytes(service.get(f"/v1/jobs/{job['id']}/chart.png").raise_for_status().content)
