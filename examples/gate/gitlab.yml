# For .gitlab-ci.yml. The repository holds truth.json, baseline.json and gate.toml, and an earlier
# job of yours leaves detections.json as an artifact.
gate:
  image: python:3.12
  before_script:
    # That file names detmetrics by the path or the Git address that you install it from.
    - pip install -r requirements.txt
  script:
    - >-
      detmetrics compare truth.json baseline.json detections.json
      --rules gate.toml --by size --group-by plot --strict
      --junit gate.xml --json gate.json
  # An inconclusive comparison shows as a warning, and a failed one blocks.
  allow_failure:
    exit_codes: 3
  artifacts:
    when: always
    paths: [gate.json]
    reports:
      junit: gate.xml
