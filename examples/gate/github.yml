# For .github/workflows/. The repository holds truth.json, baseline.json and gate.toml, and an
# earlier step of yours writes detections.json.
name: Detector gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        # That file names detmetrics by the path or the Git address that you install it from.
        run: pip install -r requirements.txt
      - name: Compare
        run: >-
          detmetrics compare truth.json baseline.json detections.json
          --rules gate.toml --by size --group-by plot
          --markdown gate.md --json gate.json
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate.json
