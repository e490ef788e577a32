# Blocks a pull request until a listed reviewer has signed an approval of each of its commits.
# Copy it to .github/workflows/, and make it a required check. docs/review-gate.md explains it.
#
# It needs:
# - the repository variables WITMOOT_URL and WITMOOT_SHA256, for a Linux build of witmoot that you host
# - .github/reviewers on the base branch, with one key from `witmoot key list` on each line
# - the board's records, which the reviewer publishes from the pull request's branch before running the job again:
#     witmoot board export --range origin/main..HEAD --out /tmp/bundle.json
#     git notes --ref=board-bundle add --force --file /tmp/bundle.json HEAD
#     git push origin refs/notes/board-bundle
name: Review gate

# This event runs the base branch's workflow, so a pull request cannot edit its own gate. Nothing of the pull
# request is checked out or run.
on: pull_request_target

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      HEAD: ${{ github.event.pull_request.head.sha }}
      NUMBER: ${{ github.event.pull_request.number }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0

      - name: Install Witmoot
        env:
          URL: ${{ vars.WITMOOT_URL }}
          SHA256: ${{ vars.WITMOOT_SHA256 }}
        run: |
          curl --fail --location --output "$RUNNER_TEMP/witmoot" "$URL"
          echo "$SHA256  $RUNNER_TEMP/witmoot" | sha256sum --check
          sudo install "$RUNNER_TEMP/witmoot" /usr/local/bin

      - name: Check the reviews
        run: |
          git fetch origin "refs/pull/$NUMBER/head" refs/notes/board-bundle:refs/notes/board-bundle
          git notes --ref=board-bundle show "$HEAD" > "$RUNNER_TEMP/bundle.json"
          witmoot board import "$RUNNER_TEMP/bundle.json"
          witmoot board check --range "$BASE..$HEAD" --reviewers .github/reviewers --require-review-of-all
