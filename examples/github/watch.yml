# Copy to .github/workflows/watch.yml. It watches a site whose robots.txt is not
# in git, such as a WordPress site or a Shopify shop.
#
# First run `robotslint init https://www.example.com` and commit both files that
# it writes. robotslint.yaml then holds:
#
#   robots: https://www.example.com
#   snapshot: robots.snapshot.txt
#
# A run fails when the served file behaves differently from the snapshot, breaks
# an expectation, or cannot be fetched. Comments and order do not count. If the
# change was meant, run `robotslint accept --reason TEXT` and commit.
#
# `init` takes several URLs too. The job's summary then opens with a table of the
# sites. Each run keeps the HTML report, to send to whoever owns them.
name: Watch robots.txt

on:
  schedule:
    - cron: "17 6 * * *" # every day at 06:17 UTC
  workflow_dispatch:

permissions:
  contents: read

jobs:
  robotslint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - name: Check, and write the job's summary
        id: robots
        uses: OWNER/robotslint@main

      - name: Keep the report, whether or not the check passed
        if: ${{ !cancelled() && steps.robots.outputs.html-file }}
        uses: actions/upload-artifact@v7
        with:
          path: ${{ steps.robots.outputs.html-file }}
          archive: false # the page itself, not a zip file
