# Add to .gitlab-ci.yml, and put the URL of your copy of opspec in OPSPEC.
.opspec:
  image: python:3.12
  variables:
    OPSPEC: git+https://git.example.com/opspec.git
    GIT_DEPTH: "0"
  before_script:
    - pip install "$OPSPEC"
  artifacts:
    when: always
    reports:
      codequality: opspec.json

opspec-validate:
  extends: .opspec
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - opspec validate --output-format gitlab > opspec.json || true
    - opspec validate

opspec-diff:
  extends: .opspec
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - opspec diff --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --output-format gitlab > opspec.json || true
    - opspec diff --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
